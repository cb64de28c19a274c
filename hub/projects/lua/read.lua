#!lua flags=no-writes
-- Reads one project.
-- @args access/reader
-- @arg id The project's id.
local call = require 'storage/call'
local projects = require 'projects/records'

return cjson.encode(projects.chosen(call.args.id))
