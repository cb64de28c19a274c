#!lua flags=allow-oom
-- Takes a mission back from the database, because Redis has lost it, or expects a version that the database lacks.
-- Answers false if its parts must be gathered again.
-- @args missions/returning missions/settings
-- @arg record Its record.
-- @arg sizes How many entries or fields each part must have.
-- @arg seed Random text, from which links are made.
local call = require 'storage/call'
local archive = require 'missions/archive'
local dependencies = require 'missions/dependencies'
local log = require 'missions/log'
local marks = require 'sql/marks'
local missions = require 'missions/records'
local move = require 'missions/move'
local projects = require 'projects/records'
local returning = require 'missions/returning'
local statuses = require 'missions/statuses'

local args, mission = call.args, call.args.record

local function close_as(status, why)
  local facts = { from = mission.status, to = status }
  move.to(mission, status)
  log.append(mission.number, 'system', why, facts)
end

if missions.load(args.number) or redis.call('HEXISTS', marks.DELETIONS, args.number) == 1 then
  returning.drop()
  return 'true'
end
if not returning.is_ready(mission, args.sizes) then return 'false' end

-- If the database's version is the older, the outline still says where the mission was, and how it ended.
local outline = archive.outline(args.number)
local newer = outline and outline.stamp > args.stamp and outline
if newer then mission.project = newer.project end
returning.finish(mission)
if newer and newer.status ~= mission.status then
  close_as(newer.status, 'it ended ' .. newer.status .. '; its last log lines were lost')
elseif projects.load(mission.project).deleted and not statuses[mission.status].closed then
  close_as('discarded', 'its project was deleted while Redis had lost this mission')
end
dependencies.set(mission, { parent = mission.parent })
missions.save(mission)
missions.emit('task.updated', mission, { by = 'system', prev_status = mission.status, note = 'recovered from history' })
dependencies.look_again(mission)
dependencies.tell_dependants(mission)
return 'true'
