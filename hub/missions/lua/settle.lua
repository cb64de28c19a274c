#!lua
-- Expires a batch of overdue leases and lapses a batch of reservations. Answers whether more may be due.
local call = require 'storage/call'
local counters = require 'storage/counters'
local leases = require 'missions/leases'

-- Not on every pass, or an idle hub would never let its disk rest.
if counters.read('swept-at') < call.now - 5000 then counters.raise('swept-at', call.now) end

return tostring(leases.settle_due(10))
