#!lua flags=allow-oom
-- Tells a batch of the dependants that a write left untold. Answers whether there were any.
-- What missions/move needs
local dependencies = require 'missions/dependencies'

return tostring(dependencies.tell_the_rest())
