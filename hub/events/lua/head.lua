#!lua flags=no-writes
-- The newest event's id, and the time.
-- @args access/reader
local call = require 'storage/call'
local stream = require 'events/stream'

return cjson.encode({ newest = stream.newest_id(), now = call.now })
