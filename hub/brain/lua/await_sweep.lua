#!lua flags=no-writes
-- Answers a sweep's outcome, or null while it is under way.
-- @arg ticket As `ask_sweep` gave it.
local call = require 'storage/call'
local state = require 'brain/state'
local sweeps = require 'brain/sweeps'

local outcome = redis.call('GET', sweeps.outcome_key(call.args.ticket))
if not outcome and not state.has_scribe() then state.refuse_without_scribe('no_scribe', 'no scribe has the folder') end
return outcome or 'null'
