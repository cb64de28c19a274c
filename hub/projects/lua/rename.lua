#!lua
-- from, to: project ids
local call = require 'storage/call'
local once = require 'storage/once'
local move_folder = require 'brain/move'
local index = require 'missions/index'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'
local stream = require 'events/stream'

local from, to = call.args.from, call.args.to

return once(function()
  local project = projects.get(from)
  if projects.find(to) then call.refuse(409, 'exists', 'project "' .. to .. '" already exists; give another id') end
  if from == projects.DEFAULT then
    call.refuse(409, 'default_project', 'general is the default project and keeps its id; change its label instead')
  end

  local moved = move_folder('projects/' .. from .. '/', 'projects/' .. to .. '/', 'human')
  projects.unlist_id(project)
  project.id = to
  projects.list_id(project)
  projects.save(project)
  project.from = from
  stream.emit('project.renamed', cjson.encode(project))
  return cjson.encode({index.count(project.key, statuses.ALL), moved})
end)
