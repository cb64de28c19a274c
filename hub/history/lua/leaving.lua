-- The closed missions that are in Redis and have been copied, scored by when they last changed.
local call = require 'storage/call'

return call.prefix .. 'leaving'
