#!lua flags=allow-oom
-- Updates a batch of the dependants that an earlier write had no time for. Answers whether there were any.
-- @args missions/settings
-- @arg seed Random text, from which links are made.
local dependencies = require 'missions/dependencies'

return tostring(dependencies.tell_the_rest())
