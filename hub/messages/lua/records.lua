-- A message is {number, ts, from, to, body, task_id?}. Its `ts` is unique, and scores it in every box.
local call = require 'storage/call'

local messages = {
  RECORDS = call.prefix .. 'messages',     -- hash: number -> record
  ALL = call.prefix .. 'message-times',    -- sorted set of numbers
}

-- What a name sent or was sent. The box of `*` holds the broadcasts.
function messages.box(name)
  return call.prefix .. 'message-box:' .. name
end

function messages.boxes(message)
  if message.to == '*' then return {messages.ALL, messages.box('*')} end
  return {messages.ALL, messages.box(message.from), messages.box(message.to)}
end

function messages.text(number)
  return redis.call('HGET', messages.RECORDS, number)
end

function messages.save(message)
  local text = cjson.encode(message)
  redis.call('HSET', messages.RECORDS, message.number, text)
  for _, box in ipairs(messages.boxes(message)) do redis.call('ZADD', box, message.ts, message.number) end
  call.changed('messages', message.number)
  return text
end

return messages
