#!lua flags=allow-oom
-- Takes a mission back from the database, because Redis has lost it, or expects a version that the database lacks.
-- Answers false if its parts must be gathered again.
-- @args missions/returning missions/settings
-- @arg record Its record.
-- @arg sizes How many entries or fields each part must have.
-- @arg project_id The id that its project had.
-- @arg seed Random text, from which links are made.
local call = require 'storage/call'
local archive = require 'missions/archive'
local dependencies = require 'missions/dependencies'
local ledger = require 'sql/ledger'
local log = require 'missions/log'
local marks = require 'sql/marks'
local missions = require 'missions/records'
local move = require 'missions/move'
local projects = require 'projects/records'
local returning = require 'missions/returning'
local statuses = require 'missions/statuses'
local stream = require 'events/stream'

local args, mission = call.args, call.args.record

-- A key that was given out after Redis lost its data may now be another project's, so such a project goes by its id.
local function its_project()
  local walk = ledger.record('walk') or {}
  local project = mission.project <= (walk.projects or math.huge) and projects.load(mission.project)
  local may_hold_it = project and (statuses[mission.status].closed or not project.deleted)
  project = may_hold_it and project or projects.find(args.project_id)
  if project then return project end
  project = { id = args.project_id, label = args.project_id, capacity = 1 }
  stream.emit('project.created', projects.add(project))
  return project
end

if missions.load(args.number) or redis.call('HEXISTS', marks.DELETIONS, args.number) == 1 then
  returning.drop()
  return 'true'
end
if not returning.is_ready(mission, args.sizes) then return 'false' end

-- If the database's version is the older, the outline still says where the mission was, and how it ended.
local outline = archive.outline(args.number)
local newer = outline and outline.stamp > args.stamp and outline
mission.project = newer and newer.project or its_project().key
returning.finish(mission)
if newer and newer.status ~= mission.status then
  local facts = { from = mission.status, to = newer.status }
  move.to(mission, newer.status)
  log.append(mission.number, 'system', 'it ended ' .. newer.status .. '; its last log lines were lost', facts)
end
dependencies.set(mission, { parent = mission.parent })
missions.save(mission)
missions.emit('task.updated', mission, { by = 'system', prev_status = mission.status, note = 'recovered from history' })
dependencies.look_again(mission)
dependencies.tell_dependants(mission)
return 'true'
