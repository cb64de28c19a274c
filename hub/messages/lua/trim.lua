#!lua flags=allow-oom
-- Drops a batch of the oldest messages. Answers whether more are due.
-- max_age: in ms
local call = require 'storage/call'
local messages = require 'messages/records'

local BATCH = 50

local old = redis.call('ZRANGE', messages.ALL, '-inf', call.now - call.args.max_age, 'BYSCORE', 'LIMIT', 0, BATCH)
for _, number in ipairs(old) do
  for _, box in ipairs(messages.boxes(cjson.decode(messages.text(number)))) do redis.call('ZREM', box, number) end
  redis.call('HDEL', messages.RECORDS, number)
  call.changed('messages', number)
end
return tostring(#old == BATCH)
