#!lua flags=allow-oom
-- Reads records for an export: at least the first of `ids`, and more while they fit in a batch. Answers a pair for
-- each: the record as JSON (false if there is none), and the content if it is a file.
-- @args backup/lock
-- @arg section missions, messages or files
-- @arg ids The numbers or paths to read.
local call = require 'storage/call'
local json = require 'storage/json'
local attachments = require 'missions/attachments'
local files = require 'brain/files'
local lock = require 'backup/lock'
local log = require 'missions/log'
local messages = require 'messages/records'
local missions = require 'missions/records'

local READERS = { messages = messages.text }

-- This leaves out the start of a long log, and large items or artifacts. The export reads those in further calls.
function READERS.missions(number)
  local mission, held = missions.load(number), {}
  if not mission then return nil end
  for _, field in ipairs(mission.contested and redis.call('HKEYS', missions.key(number)) or {}) do
    held[#held + 1] = field:find('^held:') and cjson.encode(field:sub(6)) or nil
  end
  local record, body, images = unpack(redis.call('HMGET', missions.key(number), 'record', 'body', 'images'))
  return json.object({
    record = record,
    body = body,
    images = images,
    held = json.array(held),
    items = attachments.all_within('items', mission, json.BATCH_BYTES),
    artifacts = attachments.all_within('artifacts', mission, json.BATCH_BYTES),
    log_total = log.length(number),
    log = json.array(log.tail(number, log.length(number))),
  })
end

function READERS.files(path)
  local version = files.version(path)
  return version and cjson.encode({ path = path, version = version, problem = files.problem(path) }),
    redis.call('GET', files.key(path))
end

lock.must_be_mine()
local found, bytes = {}, 0
for _, id in ipairs(call.args.ids) do
  local text, content = READERS[call.args.section](id)
  found[#found + 1] = { text or false, content or '' }
  bytes = bytes + #(text or '') + #(content or '')
  if bytes > json.BATCH_BYTES then break end
end
return found
