-- The deliveries that wait to be sent to a subscription. A delivery is {slot, id, event, about?, body, queued_at,
-- attempts}. Its slot is its member in the queue, scored by when it is next due. An event's slot is the event's number.
-- The standing bell always uses the same slot, so a newer ring replaces an older one.
local call = require 'storage/call'
local memory = require 'storage/memory'
local pokes = require 'pokes/records'

local deliveries = { FAILURES = call.prefix .. 'poke-failures' } -- list of those that gave up, newest first

local FAILURES_KEPT = 1000
-- Once Redis is too full for new work, the backlog of a failing receiver grows no further than this.
local SHORT_BACKLOG = 100
-- No retry waits this long, so a delivery that is due later was scheduled before the clock was set back.
local NEVER_AHEAD_MS = 2 * 3600 * 1000

function deliveries.load(id, slot)
  local text = redis.call('HGET', pokes.deliveries_key(id), slot)
  return text and cjson.decode(text) or nil
end

function deliveries.schedule(id, delivery, due)
  redis.call('HSET', pokes.deliveries_key(id), delivery.slot, cjson.encode(delivery))
  redis.call('ZADD', pokes.queue_key(id), due, delivery.slot)
end

function deliveries.remove(id, delivery)
  redis.call('HDEL', pokes.deliveries_key(id), delivery.slot)
  redis.call('ZREM', pokes.queue_key(id), delivery.slot)
end

function deliveries.give_up(id, delivery, why)
  deliveries.remove(id, delivery)
  redis.call('HINCRBY', pokes.key(id), 'gave_up', 1)
  redis.call(
    'LPUSH',
    deliveries.FAILURES,
    cjson.encode({
      poke = id,
      id = delivery.id,
      event = delivery.event,
      about = delivery.about,
      attempts = delivery.attempts,
      error = why,
      ts = call.now,
    })
  )
  redis.call('LTRIM', deliveries.FAILURES, 0, FAILURES_KEPT - 1)
end

local function is_failing(id)
  return tonumber(pokes.field(id, 'last_error_at') or 0) > tonumber(pokes.field(id, 'last_success') or 0)
end

-- Queues a delivery. If the backlog is full, the delivery that has been due longest is given up to make room.
function deliveries.add(id, delivery)
  delivery.queued_at, delivery.attempts = call.now, 0
  local waiting = redis.call('ZCARD', pokes.queue_key(id))
  local is_full = waiting >= call.args.backlog
    or (waiting >= SHORT_BACKLOG and memory.is_past('new') and is_failing(id))
  if is_full and not deliveries.load(id, delivery.slot) then
    local oldest = redis.call('ZRANGE', pokes.queue_key(id), 0, 0)[1]
    deliveries.give_up(id, deliveries.load(id, oldest), 'the backlog was full')
  end
  deliveries.schedule(id, delivery, call.now)
end

function deliveries.next_due(id)
  local slot = redis.call('ZRANGE', pokes.queue_key(id), '-inf', call.now, 'BYSCORE', 'LIMIT', 0, 1)[1]
    or redis.call('ZRANGE', pokes.queue_key(id), call.now + NEVER_AHEAD_MS, '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1]
  return slot and not pokes.is_held(id) and slot or nil
end

return deliveries
