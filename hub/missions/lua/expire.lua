#!lua flags=allow-oom
-- Expires a batch of leases, lapses a batch of reservations, tells a batch of dependants, and looks for stranded
-- missions. Answers what `due.report` gives.
-- @args missions/settings
-- @arg seed Random text, from which links are made.
local call = require 'storage/call'
local counters = require 'storage/counters'
local dependencies = require 'missions/dependencies'
local due = require 'storage/due'
local leases = require 'missions/leases'
local rechecks = require 'missions/rechecks'

-- Not on every pass, or an idle hub would never let its disk rest. The mark is ahead if the clock has been set back.
if math.abs(call.now - counters.read('swept-at')) > 5000 then counters.set('swept-at', call.now) end

local more_leases = leases.expire_overdue(10)
local more_dependants = dependencies.tell_the_rest()
return due.report(rechecks.run_due() or more_leases or more_dependants)
