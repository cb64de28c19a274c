#!lua flags=no-writes
-- id
local call = require 'storage/call'
local projects = require 'projects/records'

return cjson.encode(projects.chosen(call.args.id))
