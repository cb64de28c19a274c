-- Gives messages their timestamps. Readers ask for the messages `since` a time, so each must be later than the last.
--
-- If Redis's clock runs ahead and is then corrected, that rule would keep all new messages in the future. So messages
-- with future times are moved back to the present, in order. A reader whose `since` is one of the old times gets those
-- messages again, rather than miss the ones that follow.
local call = require 'storage/call'
local counters = require 'storage/counters'
local messages = require 'messages/records'

local clock = {}

-- Names of counters: the newest message's time; and, once messages have been moved back, the time just before the first
-- of them, and the latest time that any of them had before.
local LAST, MOVED_AFTER, MOVED_FROM = 'message-time', 'message-moved-after', 'message-moved-from'
-- A time beyond this comes from a wrong clock. A burst of over one message a millisecond also runs ahead, but less.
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

-- Moves a batch of messages from the future back to the present. Returns whether more are left.
function clock.mend()
  local last = counters.read(LAST)
  if last <= future then return false end
  local left = redis.call('ZCOUNT', messages.ALL, '(' .. future, '+inf')
  local before = redis.call('ZRANGE', messages.ALL, future, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, 1, 'WITHSCORES')[2]
  local time = math.max(tonumber(before) or 0, call.now - left)
  -- Only the first batch of a correction records where the moved messages start.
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

-- Translates a reader's `since`. A time from before the messages were moved back becomes the start of those messages.
function clock.present(time)
  return time > future and time <= counters.read(MOVED_FROM) and counters.read(MOVED_AFTER) or time
end

return clock
