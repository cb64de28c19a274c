-- Reads a mission as an export and the history database hold it.
local call = require 'storage/call'
local json = require 'storage/json'
local lists = require 'storage/lists'
local attachments = require 'missions/attachments'
local log = require 'missions/log'
local missions = require 'missions/records'

local whole = {}

-- missions/copies.py has the same limits.
local BATCH, BYTES = 500, 256 * 1024

-- As JSON: a batch of a mission's log, items or artifacts, from position `start` up to `stop`, counted from 0.
function whole.entries(number, list, start, stop)
  stop = math.min(stop, start + BATCH)
  return json.array(
    list == 'log' and lists.from(log.key(number), start, stop, BYTES)
      or attachments.read(list, number, start, stop, BYTES)
  )
end

-- {log_total, log}: the members that give a batch of the log from position `start`.
function whole.log(number, start)
  local total = log.length(number)
  return { log_total = total, log = whole.entries(number, 'log', start, total) }
end

-- As JSON: {record, log_total, log, body, result?, images?, held, items?, artifacts?}. The end of a long log, and large
-- items or artifacts, are left for `read_entries`. A reader who has the first `lines` of the log is not sent those, and
-- one who has this `revision` gets only the record and the log, since nothing else changes without it.
function whole.read(mission, lines, revision)
  local key, members = missions.key(mission.number), whole.log(mission.number, lines)
  members.record = redis.call('HGET', key, 'record')
  if revision ~= mission.revision then
    local held = {}
    for _, field in ipairs(mission.contested and redis.call('HKEYS', key) or {}) do
      held[#held + 1] = field:find('^held:') and cjson.encode(field:sub(6)) or nil
    end
    members.held, members.body, members.images = json.array(held), unpack(redis.call('HMGET', key, 'body', 'images'))
    members.result = mission.has_result and redis.call('HGET', key, 'result')
    for _, kind in ipairs(attachments.KINDS) do
      members[kind] = attachments.all_within(kind, mission, BYTES)
    end
  end
  local text = json.object(members)
  call.spend(#text)
  return text
end

return whole
