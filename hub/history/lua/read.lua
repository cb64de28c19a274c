#!lua flags=no-writes
-- Reads missions to copy: at least the first, and more while there is time. Answers a JSON text for each, which is what
-- `whole.read` gives, {stamp} if it is archived, {deleted, log_total, log} if it was deleted, or {} if there is none.
-- @arg wanted [[number, how many lines of its log the database has, the revision that it has]]
local call = require 'storage/call'
local json = require 'storage/json'
local marks = require 'sql/marks'
local missions = require 'missions/records'
local whole = require 'missions/whole'

local function read(number, lines, revision)
  local mission = missions.outline(number)
  if mission then
    return mission.stamp and cjson.encode({ stamp = mission.stamp }) or whole.read(mission, lines, revision)
  end
  local deleted = redis.call('HGET', marks.DELETIONS, number)
  if not deleted then return '{}' end
  local members = whole.log(number, lines)
  members.deleted = deleted
  return json.object(members)
end

local texts = {}
for at, wanted in ipairs(call.args.wanted) do
  local is_readable, text = pcall(read, unpack(wanted))
  texts[at] = is_readable and text or cjson.encode({ fault = call.describe(text) })
  call.spend(missions.SAVE_BYTES / 8)
  if call.has_done_enough() then break end
end
return texts
