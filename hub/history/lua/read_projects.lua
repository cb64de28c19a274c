#!lua flags=no-writes
-- Answers the record of each of these projects, or false if there is none. A repo is left out, as it may hold a secret.
-- @arg keys The projects' keys.
local call = require 'storage/call'
local json = require 'storage/json'
local projects = require 'projects/records'

local texts = {}
for at, key in ipairs(call.args.keys) do
  local project = projects.load(key)
  if project then project.repo = nil end
  texts[at] = cjson.encode(project or false)
end
return json.array(texts)
