-- Plans a change of a project's id, and may refuse. It returns a function that never refuses, and that renames, saves
-- and announces the project. That function returns {how many missions it has, whether notes moved, where a deleted
-- project's notes went?}.
local call = require 'storage/call'
local index = require 'missions/index'
local marks = require 'sql/marks'
local plan_move = require 'brain/move'
local plan_vacating = require 'project_admin/vacate'
local pokes = require 'pokes/records'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'
local stream = require 'events/stream'

return function(project, to)
  local from = project.id
  if projects.find(to) then call.refuse(409, 'exists', 'project "' .. to .. '" already exists; give another id') end
  if from == projects.DEFAULT then
    call.refuse(409, 'default_project', 'general is the default project and keeps its id; change its label instead')
  end
  local vacate = plan_vacating(to)
  local move = plan_move(projects.folder(project), 'projects/' .. to .. '/', 'human', vacate ~= nil)

  return function()
    local old_notes = vacate and vacate()
    local moved = move()
    local former_ids = { from }
    for _, id in ipairs(project.former_ids or {}) do
      former_ids[#former_ids + 1] = id ~= to and id or nil
    end
    projects.unlist_id(project)
    redis.call('HSET', projects.RENAMED, from, project.key)
    project.id, project.former_ids = to, former_ids
    projects.list_id(project)
    projects.save(project)
    pokes.follow_projects()
    project.from = from
    stream.emit('project.renamed', cjson.encode(project))
    project.from = nil
    marks.audit({
      kind = 'project',
      action = 'renamed',
      project = project,
      changes = { { field = 'id', old = from, new = to } },
    })
    return { index.count(project.key, statuses.ALL), moved, old_notes }
  end
end
