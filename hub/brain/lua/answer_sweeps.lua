#!lua flags=allow-oom
-- Leaves the outcome of a sweep for those who asked for it.
-- @args brain/scribe
-- @arg tickets The tickets of the requests that this sweep answers.
-- @arg outcome JSON.
-- @arg ttl How long the outcome is kept, in ms.
local call = require 'storage/call'
local state = require 'brain/state'
local sweeps = require 'brain/sweeps'

state.must_be_scribe()
for _, ticket in ipairs(call.args.tickets) do
  redis.call('SREM', sweeps.ASKED, ticket)
  redis.call('SET', sweeps.outcome_key(ticket), call.args.outcome, 'PX', call.args.ttl)
end
return 'true'
