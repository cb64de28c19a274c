#!lua
-- message: {from, to, body, task_id?}; number?: of that mission
local call = require 'storage/call'
local counters = require 'storage/counters'
local once = require 'storage/once'
local messages = require 'messages/records'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local stream = require 'events/stream'

local message = call.args.message

return once(function()
  local about = missions.find(call.args.number)
  if message.task_id and call.args.wall and not about then call.refuse(400, 'invalid', 'task_id: no such mission', {field = 'task_id'}) end
  message.project = about and about.project
  message.number = counters.next('message')
  message.ts = counters.raise('message-time', call.now)
  presence.seen(message.from)
  local text = messages.save(message)
  stream.emit('message.posted', text)
  return text, {message.number, message.ts}
end, function(memo)
  message.number, message.ts = unpack(memo)
  return messages.text(message.number) or cjson.encode(message)
end)
