#!lua flags=allow-oom
-- One step of a folder's move. Answers whether more is left.
local carrying = require 'brain/carrying'

return tostring(carrying.step())
