#!lua flags=no-writes
-- A batch of the events before a cursor, newest first.
-- @arg after An event's id.
-- @arg count How many are wanted.
local call = require 'storage/call'
local stream = require 'events/stream'

return stream.batch(call.args.after, true, call.args.count)
