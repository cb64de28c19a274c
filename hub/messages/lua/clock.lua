-- Messages are read by `since`, so each must have a later time than the last. If Redis's clock has been ahead and is
-- set right, that alone would keep new messages in the future. So those that are there are moved back to the present,
-- in order, and a reader whose `since` is one of their old times gets them again rather than miss what follows.
local call = require 'storage/call'
local counters = require 'storage/counters'
local messages = require 'messages/records'

local clock = {}

-- Counters: the last message's time; and after a move, the time just before those that were moved, and the latest
-- time that any of them had.
local LAST, MOVED_AFTER, MOVED_FROM = 'message-time', 'message-moved-after', 'message-moved-from'
-- A burst of more than a message a millisecond also runs ahead, but never this far.
local future = call.now + 60000
local BATCH = 100

function clock.stamp()
  return counters.raise(LAST, call.now)
end

local function move(number, time)
  local message = cjson.decode(messages.text(number))
  if counters.read(messages.READ_UNTIL) == message.ts then counters.set(messages.READ_UNTIL, time) end
  message.ts = time
  call.spend(#messages.save(message))
end

-- Moves a batch. Returns whether more are left.
function clock.mend()
  local last = counters.read(LAST)
  if last <= future then return false end
  local left = redis.call('ZCOUNT', messages.ALL, '(' .. future, '+inf')
  local before = redis.call('ZRANGE', messages.ALL, future, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, 1, 'WITHSCORES')[2]
  local time = math.max(tonumber(before) or 0, call.now - left)
  -- Unless this goes on from an earlier batch.
  if counters.read(MOVED_FROM) <= future then counters.set(MOVED_AFTER, time) end
  counters.set(MOVED_FROM, math.max(last, counters.read(MOVED_FROM)))

  for _, number in ipairs(redis.call('ZRANGE', messages.ALL, '(' .. future, '+inf', 'BYSCORE', 'LIMIT', 0, BATCH)) do
    if call.has_done_enough() then return true end
    time, left = time + 1, left - 1
    move(number, time)
  end
  if left == 0 then counters.set(LAST, time) end
  return left > 0
end

-- The time to read on from, for a reader that asks for what came after this one.
function clock.present(time)
  return time > future and time <= counters.read(MOVED_FROM) and counters.read(MOVED_AFTER) or time
end

return clock
