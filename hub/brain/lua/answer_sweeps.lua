#!lua flags=allow-oom
-- scribe; tickets; outcome: JSON; ttl: in ms
local call = require 'storage/call'
local state = require 'brain/state'
local sweeps = require 'brain/sweeps'

state.must_be_scribe()
for _, ticket in ipairs(call.args.tickets) do
  redis.call('SREM', sweeps.ASKED, ticket)
  redis.call('SET', sweeps.outcome_key(ticket), call.args.outcome, 'PX', call.args.ttl)
end
return 'true'
