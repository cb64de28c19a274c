#!lua flags=allow-oom
-- Tells a batch of the dependants that a write left untold. Answers whether there were any.
-- @args missions/settings
-- @arg seed Random text, from which links are made.
local dependencies = require 'missions/dependencies'

return tostring(dependencies.tell_the_rest())
