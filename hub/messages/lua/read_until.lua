#!lua flags=no-writes
-- The time up to which the boss has read his messages.
-- @args access/reader
local counters = require 'storage/counters'
local messages = require 'messages/records'

return cjson.encode(counters.read(messages.READ_UNTIL))
