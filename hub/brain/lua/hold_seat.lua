#!lua flags=allow-oom
-- Only one sweeper is the scribe at a time: the one that holds the scribe's seat, a lock that expires. This takes,
-- renews or gives up that seat, and records the scribe's problems.
-- @args brain/scribe
-- @arg ttl How long to hold the seat, in ms. 0 gives it up.
-- @arg ignores_case? The folder's disk ignores letter case.
-- @arg problem? What the scribe waits for.
-- @arg push_problem? Why the remote is out of step.
local call = require 'storage/call'
local state = require 'brain/state'

local args = call.args
if state.has_scribe() then state.must_be_scribe() end
state.set('scribe', args.scribe)
state.set('scribe_until', call.now + args.ttl)
state.set('problem', args.problem)
state.set('push_problem', args.push_problem)
if args.ttl > 0 then state.set('ignores_case', args.ignores_case and 1) end
return 'true'
