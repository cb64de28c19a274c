#!lua flags=no-writes
-- How many missions match each filter, from the sizes of the indexes.
-- @args access/reader
-- @arg filters A list of filters, on status, gate, project and needs_boss alone.
local call = require 'storage/call'
local json = require 'storage/json'
local filters = require 'missions/filter'

local counts = {}
for at, filter in ipairs(call.args.filters) do
  counts[at] = filters.count(filter)
end
return json.array(counts)
