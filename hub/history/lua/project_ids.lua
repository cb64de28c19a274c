#!lua flags=no-writes
-- Answers the id that each of these projects has now, or false if there is no such project.
-- @arg keys The projects' keys.
local call = require 'storage/call'
local json = require 'storage/json'
local projects = require 'projects/records'

local ids = {}
for at, key in ipairs(call.args.keys) do
  ids[at] = cjson.encode((projects.load(key) or {}).id or false)
end
return json.array(ids)
