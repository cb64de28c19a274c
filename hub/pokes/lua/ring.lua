#!lua
-- delivery; backlog; and what pokes/bell needs
local call = require 'storage/call'
local deliveries = require 'pokes/deliveries'
local may_ring = require 'pokes/bell'
local pokes = require 'pokes/records'

if not may_ring() then return 'false' end
redis.call('HSET', pokes.key(call.args.id), 'rung_at', call.now)
deliveries.add(call.args.id, call.args.delivery)
return 'true'
