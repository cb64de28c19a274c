#!lua
-- Answers [the project, the folder to which a deleted project's notes have moved?].
-- project: {id, label, capacity, entity?, repo?, require_review?}
local call = require 'storage/call'
local once = require 'storage/once'
local plan_vacating = require 'projects/vacate'
local pokes = require 'pokes/records'
local projects = require 'projects/records'
local stream = require 'events/stream'

local project = call.args.project

return once(function()
  if projects.find(project.id) then
    call.refuse(409, 'exists', 'project "' .. project.id .. '" already exists; give another id')
  end
  local vacate = plan_vacating(project.id)

  local old_notes = vacate and vacate()
  stream.emit('project.created', projects.add(project))
  pokes.follow_projects()
  return cjson.encode({project, old_notes}), old_notes or true
end, function(old_notes)
  -- Not the remembered reply, since a clone URL can hold a password.
  return cjson.encode({project, type(old_notes) == 'string' and old_notes or nil})
end)
