#!lua flags=allow-oom
-- Drops a batch of the oldest events. Answers whether more are due.
-- max_age: in ms; ceiling: how many may be kept at most; floor: how many are kept however old they are
local call = require 'storage/call'
local pokes = require 'pokes/records'
local stream = require 'events/stream'

local BATCH = 1000
local args = call.args

local oldest = redis.call('XRANGE', stream.KEY, '-', '+', 'COUNT', 1)[1]
if not oldest then return 'false' end
local first, length = stream.number(oldest[1]), redis.call('XLEN', stream.KEY)

local function is_old(number)
  local id = redis.call('XRANGE', stream.KEY, number, '+', 'COUNT', 1)[1][1]
  return id:match('%d+$') / 1000 < call.now - args.max_age
end

-- What the pokers have not read is kept, up to the ceiling.
local read = pokes.cursor() and stream.number(pokes.cursor()) - first or length

-- Halving finds how many of the batch are old without reading them all.
local count, most = 0, math.min(BATCH, length - args.floor, read)
while count < most do
  local middle = math.ceil((count + most) / 2)
  if is_old(first + middle - 1) then count = middle else most = middle - 1 end
end

count = math.max(count, math.min(BATCH, length - args.ceiling))
if count > 0 then redis.call('XTRIM', stream.KEY, 'MINID', first + count) end
return tostring(count == BATCH)
