#!lua flags=allow-oom
-- For the first of these ids, or more: a record as JSON, or false if there is none, and a file's content.
-- section; ids
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'
local gate = require 'backup/gate'
local log = require 'missions/log'
local messages = require 'messages/records'
local missions = require 'missions/records'

local READERS = {messages = messages.text}

function READERS.missions(number)
  local flat, fields, held = redis.call('HGETALL', missions.key(number)), {}, {}
  for at = 1, #flat, 2 do
    if flat[at]:find('^held:') then held[#held + 1] = cjson.encode(flat[at]:sub(6)) else fields[flat[at]] = flat[at + 1] end
  end
  fields.held, fields.log_total = json.array(held), log.length(number)
  fields.log = json.array(log.tail(number, fields.log_total))
  return fields.record and json.object(fields)
end

function READERS.files(path)
  local version = files.version(path)
  return version and cjson.encode({path = path, version = version, problem = files.problem(path)}),
    redis.call('GET', files.key(path))
end

gate.must_be_mine()
local found, bytes = {}, 0
for _, id in ipairs(call.args.ids) do
  local text, content = READERS[call.args.section](id)
  found[#found + 1] = {text or false, content or ''}
  bytes = bytes + #(text or '') + #(content or '')
  if bytes > json.BATCH_BYTES then break end
end
return found
