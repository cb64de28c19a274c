#!lua flags=allow-oom
-- The mark never moves back, so a device that is behind makes nothing unread again.
-- number: the newest message that the boss has seen
local call = require 'storage/call'
local counters = require 'storage/counters'
local once = require 'storage/once'
local messages = require 'messages/records'

local number = call.args.number

return once(function()
  if number > counters.read('message') then
    call.refuse(400, 'invalid', 'through: there is no message m-' .. number, {field = 'through'})
  end
  -- A message that has been trimmed is older than all that are kept.
  local time = tonumber(redis.call('ZSCORE', messages.ALL, number) or 0)
  if time > counters.read(messages.READ_UNTIL) then counters.raise(messages.READ_UNTIL, time) end
  return 'true'
end)
