#!lua flags=no-writes
-- Answers {numbers, more, time}: a batch of the missions that have been closed long enough to leave Redis, and the time
-- up to which they have.
-- @arg age How long a closed mission stays, in ms, unless Redis is short of memory.
local call = require 'storage/call'
local json = require 'storage/json'
local memory = require 'storage/memory'
local LEAVING = require 'history/leaving'

local BATCH = 200
local time = string.format('%d', call.now - (memory.is_past('archive') and 0 or call.args.age))
local numbers = redis.call('ZRANGE', LEAVING, '-inf', time, 'BYSCORE', 'LIMIT', 0, BATCH + 1)
return json.object({
  more = tostring(table.remove(numbers, BATCH + 1) ~= nil),
  numbers = json.array(numbers),
  time = time,
})
