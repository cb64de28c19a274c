-- A mission's log is a list of [time, by, note, activity?], so a write does not slow down as it grows.
local call = require 'storage/call'

local log = {TAIL = 100}

function log.key(number)
  return call.prefix .. 'log:' .. number
end

-- Returns the new line's position, from 1.
function log.append(number, by, note, activity)
  call.changed('missions', number)
  return redis.call('RPUSH', log.key(number), cjson.encode({call.now, by, note, activity}))
end

function log.length(number)
  return redis.call('LLEN', log.key(number))
end

-- The last lines of the first `length`.
function log.tail(number, length)
  if length == 0 then return {} end
  return redis.call('LRANGE', log.key(number), math.max(0, length - log.TAIL), length - 1)
end

return log
