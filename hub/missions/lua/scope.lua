#!lua flags=no-writes
-- Answers what the history database needs to apply a filter: see `filters.for_the_database`.
-- @args access/reader
-- @arg filter See `filter`.
local call = require 'storage/call'
local filters = require 'missions/filter'

return cjson.encode(filters.for_the_database(call.args.filter))
