#!lua flags=allow-oom
-- Drops a batch of the oldest events. Answers whether more are due.
-- @arg max_age How long an event is kept, in ms.
-- @arg ceiling How many events may be kept.
-- @arg most_bytes? How much memory they may take, if that has been set.
-- @arg floor How many are kept, however old or large.
local call = require 'storage/call'
local memory = require 'storage/memory'
local pokes = require 'pokes/records'
local stream = require 'events/stream'

local BATCH = 1000
local USUAL_BYTES, USUAL_SHARE = 128 * 2 ^ 20, 1 / 8
local args = call.args

local oldest = redis.call('XRANGE', stream.KEY, '-', '+', 'COUNT', 1)[1]
if not oldest then return 'false' end
local first, length = stream.number(oldest[1]), redis.call('XLEN', stream.KEY)

local newest_total = stream.total_of(stream.newest())

local _, limit = memory.read()
local most_bytes = args.most_bytes or math.min(USUAL_BYTES, limit > 0 and limit * USUAL_SHARE or math.huge)

local function is_old(entry)
  return entry[1]:match('%d+$') / 1000 < call.now - args.max_age
end

local function is_beyond_the_bytes(entry)
  return newest_total - stream.total_of(entry) >= most_bytes
end

-- Counts how many of the oldest `most` events pass a test. Those that pass must all come before those that fail, so a
-- binary search finds the count without reading them all.
local function leading(most, passes)
  local count = 0
  if most <= 0 or not passes(oldest) then return 0 end
  while count < most do
    local middle = math.ceil((count + most) / 2)
    local entry = redis.call('XRANGE', stream.KEY, first + middle - 1, '+', 'COUNT', 1)[1]
    if passes(entry) then
      count = middle
    else
      most = middle - 1
    end
  end
  return count
end

-- An event that no poker has read is never dropped for its age, only for the limits on count and bytes.
local cursor = pokes.cursor()
local read = cursor and stream.number(cursor) - first or length
local spare = math.min(BATCH, length - args.floor)
local count = math.max(
  leading(math.min(spare, read), is_old),
  leading(spare, is_beyond_the_bytes),
  math.min(BATCH, length - args.ceiling)
)
if count > 0 then redis.call('XTRIM', stream.KEY, 'MINID', first + count) end
return tostring(count == BATCH)
