#!lua flags=no-writes
-- A batch of the events that follow a cursor. Refuses a cursor that is not part of the history kept here.
-- @arg after An event's id, or 0-0 for the start of time.
local call = require 'storage/call'
local stream = require 'events/stream'

local after = call.args.after
local first = redis.call('XRANGE', stream.KEY, after, '+', 'COUNT', 1)[1]

local known = first and first[1] == after
if after == '0-0' then known = not first or stream.number(first[1]) == 1 end
if not known then call.refuse(410, 'cursor_lost', 'the events after this id are no longer kept') end

return stream.batch(after, false, 200)
