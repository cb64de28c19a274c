#!lua flags=allow-oom
-- Rechecks whether a batch of the missions that wait for one agent are stranded. Answers whether there were any.
-- @args missions/settings
-- @arg who The agent's name.
local call = require 'storage/call'
local rechecks = require 'missions/rechecks'

return tostring(rechecks.after_change_of(call.args.who) > 0)
