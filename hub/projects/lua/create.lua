#!lua
-- project: {id, label, capacity, entity?, repo?, require_review?}
local call = require 'storage/call'
local once = require 'storage/once'
local projects = require 'projects/records'
local stream = require 'events/stream'

local project = call.args.project

return once(function()
  if projects.find(project.id) then
    call.refuse(409, 'exists', 'project "' .. project.id .. '" already exists; give another id')
  end
  local text = projects.add(project)
  stream.emit('project.created', text)
  return text, project.key
end, function(key)
  -- Not the remembered reply, since a clone URL can hold a password.
  project.key = key
  return cjson.encode(project)
end)
