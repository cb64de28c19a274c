#!lua flags=no-writes
-- Answers the time if the bell may ring, or else null.
-- @args pokes/bell
local call = require 'storage/call'
local may_ring = require 'pokes/bell'

return may_ring() and cjson.encode(call.now) or 'null'
