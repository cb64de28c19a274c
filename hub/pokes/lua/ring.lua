#!lua
-- Queues a ring of the bell, unless another poker has just done so.
-- @args pokes/bell
-- @arg delivery See `deliveries`.
-- @arg backlog How many deliveries may wait for one receiver.
local call = require 'storage/call'
local deliveries = require 'pokes/deliveries'
local may_ring = require 'pokes/bell'
local pokes = require 'pokes/records'

if not may_ring() then return 'false' end
redis.call('HSET', pokes.key(call.args.id), 'rung_at', call.now)
deliveries.add(call.args.id, call.args.delivery)
return 'true'
