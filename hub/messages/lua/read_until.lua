#!lua flags=no-writes
local counters = require 'storage/counters'
local messages = require 'messages/records'

return cjson.encode(counters.read(messages.READ_UNTIL))
