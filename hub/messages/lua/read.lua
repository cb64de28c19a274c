#!lua flags=no-writes
-- A batch of messages. Those that have been trimmed meanwhile are left out.
-- @args access/reader
-- @arg numbers The messages to read.
local call = require 'storage/call'
local json = require 'storage/json'
local messages = require 'messages/records'
local missions = require 'missions/records'

return json.batch(call.args.numbers, #call.args.numbers, function(number)
  local text = messages.text(number)
  if not (text and call.args.wall) then return text end
  -- For a walled caller, use the mission's current project, since it may have moved. A deleted mission gets 0, which is
  -- no project's key.
  local message = cjson.decode(text)
  if message.project then message.project = (missions.outline(message.task_id:sub(3)) or { project = 0 }).project end
  return cjson.encode(message)
end)
