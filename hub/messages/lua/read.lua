#!lua flags=no-writes
-- numbers: the messages to read; those that have been trimmed meanwhile are left out
local call = require 'storage/call'
local json = require 'storage/json'
local messages = require 'messages/records'

return json.batch(call.args.numbers, #call.args.numbers, messages.text)
