#!lua flags=no-writes
-- A batch of a mission's log, items or artifacts, for an export or the history database.
-- @arg number The mission's number.
-- @arg list log, items or artifacts
-- @arg start The first position, counted from 0.
-- @arg stop The position after the last.
local call = require 'storage/call'
local whole = require 'missions/whole'

local args = call.args
return whole.entries(args.number, args.list, args.start, args.stop)
