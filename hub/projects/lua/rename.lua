#!lua
-- Answers [how many missions it has, whether notes moved, the folder to which a deleted project's notes have moved?].
-- from, to: project ids
local call = require 'storage/call'
local once = require 'storage/once'
local index = require 'missions/index'
local plan_move = require 'brain/move'
local plan_vacating = require 'projects/vacate'
local pokes = require 'pokes/records'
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

  local vacate = plan_vacating(to)
  local move = plan_move(projects.folder(project), 'projects/' .. to .. '/', 'human', vacate ~= nil)

  local old_notes = vacate and vacate()
  local moved = move()
  local former_ids = {from}
  for _, id in ipairs(project.former_ids or {}) do former_ids[#former_ids + 1] = id ~= to and id or nil end
  projects.unlist_id(project)
  redis.call('HSET', projects.RENAMED, from, project.key)
  project.id, project.former_ids = to, former_ids
  projects.list_id(project)
  projects.save(project)
  pokes.follow_projects()
  project.from = from
  stream.emit('project.renamed', cjson.encode(project))
  return cjson.encode({index.count(project.key, statuses.ALL), moved, old_notes})
end)
