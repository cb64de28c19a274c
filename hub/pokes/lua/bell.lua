-- The standing bell: a poke that repeats for as long as work is waiting.
-- @arg id The subscription's id.
-- @arg every The least time between two rings, in ms.
-- @arg agents? The bell stays quiet if one of these agents has been seen lately.
-- @arg within? What counts as lately, in ms.
local call = require 'storage/call'
local pokes = require 'pokes/records'
local roster = require 'roster/records'

-- A time far in the future was recorded before the clock was set back, so it does not count as recent.
local function is_within(span, time)
  return math.abs(call.now - (time or 0)) < span
end

-- Whether the bell may ring now.
return function()
  local args = call.args
  if not pokes.is_active(args.id) or is_within(args.every, pokes.field(args.id, 'rung_at')) then return false end
  for _, name in ipairs(args.agents or {}) do
    if is_within(args.within, redis.call('HGET', roster.key(name), 'last_seen')) then return false end
  end
  return true
end
