#!lua flags=allow-oom
-- A sweeper with a folder takes or keeps the scribe's seat, or leaves it and says why.
-- @args brain/scribe
-- @arg ttl For how long, in ms. With 0, it leaves.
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
