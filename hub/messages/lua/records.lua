-- A message is {number, ts, from, to, body, task_id?, project?}. `project` is the key of the project that its mission
-- was in. A box is a sorted set of message numbers, scored by `ts`, which is unique.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'

local messages = {
  RECORDS = call.prefix .. 'messages', -- hash: number -> record
  ALL = call.prefix .. 'message-times', -- sorted set of numbers
  READ_UNTIL = 'message-read', -- a counter: the time up to which the boss has read his messages
}

-- The box of the messages that a name has sent or received. The box of `*` holds the broadcasts.
function messages.box(name)
  return call.prefix .. 'message-box:' .. name
end

-- The box of the messages about a project, which a walled caller may read besides its own. `*` stands for the boss's
-- broadcasts.
function messages.about(project)
  return call.prefix .. 'message-about:' .. project
end

function messages.boxes(message)
  local boxes = { messages.ALL, messages.box(message.from), messages.box(message.to) }
  local about = message.project or (message.from == 'human' and message.to == '*' and '*')
  if about then boxes[4] = messages.about(about) end
  return boxes
end

function messages.text(number)
  return redis.call('HGET', messages.RECORDS, number)
end

function messages.save(message)
  local text = cjson.encode(message)
  redis.call('HSET', messages.RECORDS, message.number, text)
  for _, box in ipairs(messages.boxes(message)) do
    redis.call('ZADD', box, message.ts, message.number)
  end
  maintenance.note_change('messages', message.number)
  return text
end

return messages
