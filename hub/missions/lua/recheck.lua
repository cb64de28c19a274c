#!lua flags=allow-oom
-- Looks again at a batch of the missions that wait for an agent. Answers whether there were any.
-- @args missions/settings
-- @arg who The agent's name.
local call = require 'storage/call'
local rechecks = require 'missions/rechecks'

return tostring(rechecks.after_change_of(call.args.who) > 0)
