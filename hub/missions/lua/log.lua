-- A mission's log is a list of [time, by, note, activity?, facts?], so a write does not slow down as it grows.
-- facts: {from?, to?, changes?}: the statuses between which the line moved the mission, and its edits (see `edits`).
local call = require 'storage/call'

local log = {}

local TAIL_LINES, TAIL_BYTES = 100, 256 * 1024
local STEP = 10

local lengths = {}

function log.key(number)
  return string.format('%slog:%d', call.prefix, number)
end

-- Returns the new line's position, from 1.
function log.append(number, by, note, facts, activity)
  call.changed('missions', number)
  local line = {call.now, by, note, activity or facts and cjson.null, facts}
  lengths[tonumber(number)] = redis.call('RPUSH', log.key(number), cjson.encode(line))
  return log.length(number)
end

-- The line at a position, as JSON.
function log.line(number, position)
  return position and redis.call('LINDEX', log.key(number), position - 1)
end

function log.length(number)
  return lengths[tonumber(number)] or redis.call('LLEN', log.key(number))
end

-- The last lines of the first `length`: as many as fit in both limits, and at least one.
function log.tail(number, length)
  local first, newest_first, bytes = math.max(0, length - TAIL_LINES), {}, 0
  for last = length - 1, first, -STEP do
    local lines = redis.call('LRANGE', log.key(number), string.format('%d', math.max(first, last - STEP + 1)), string.format('%d', last))
    for at = #lines, 1, -1 do
      bytes = bytes + #lines[at]
      if bytes <= TAIL_BYTES or not newest_first[1] then newest_first[#newest_first + 1] = lines[at] end
    end
    if bytes > TAIL_BYTES then break end
  end
  local lines = {}
  for at, line in ipairs(newest_first) do lines[#newest_first + 1 - at] = line end
  return lines
end

return log
