#!lua
-- Advances a batch of the rooms whose deadline has passed. Answers whether more may be due.
local call = require 'storage/call'
local chair = require 'boardroom/chair'
local rooms = require 'boardroom/records'

local BATCH = 10

local due = redis.call('ZRANGE', rooms.DEADLINES, '-inf', call.now, 'BYSCORE', 'LIMIT', 0, BATCH)
for _, id in ipairs(due) do chair.advance(rooms.load(id)) end
return tostring(#due == BATCH)
