#!lua
-- Expires a batch of leases, lapses a batch of reservations, and looks for stranded missions.
-- Answers whether more may be due.
local call = require 'storage/call'
local counters = require 'storage/counters'
local leases = require 'missions/leases'
local rechecks = require 'missions/rechecks'

-- Not on every pass, or an idle hub would never let its disk rest.
if counters.read('swept-at') < call.now - 5000 then counters.raise('swept-at', call.now) end

local more_leases, more_rechecks = leases.settle_due(10), rechecks.run_due()
return tostring(more_leases or more_rechecks)
