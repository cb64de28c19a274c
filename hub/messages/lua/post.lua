#!lua
-- message: {from, to, body, task_id?}
local call = require 'storage/call'
local counters = require 'storage/counters'
local once = require 'storage/once'
local messages = require 'messages/records'
local stream = require 'events/stream'

local message = call.args.message

return once(function()
  message.number = counters.next('message')
  message.ts = counters.raise('message-time', call.now)
  local text = messages.save(message)
  stream.emit('message.posted', text)
  return text, {message.number, message.ts}
end, function(memo)
  message.number, message.ts = unpack(memo)
  return cjson.encode(message)
end)
