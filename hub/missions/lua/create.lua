#!lua
-- Files a mission.
-- @args access/writer missions/settings sql/ledger
-- @arg mission {title, body, priority, project?, gate?, require_review?}, and what `dependencies.set` and `terms` take.
-- @arg shown_images? See `evidence`.
local call = require 'storage/call'
local counters = require 'storage/counters'
local actors = require 'missions/actors'
local write_and_reply = require 'missions/reply'
local dependencies = require 'missions/dependencies'
local evidence = require 'missions/evidence'
local ledger = require 'sql/ledger'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local projects = require 'projects/records'
local rules = require 'missions/rules'
local set_terms = require 'missions/terms'
local skills = require 'missions/skills'
local space = require 'access/space'

local args, given = call.args, call.args.mission

local function require_review(project)
  local implied = project.require_review or (args.strict and given.gate == 'boss')
  local boss_waives_it = given.require_review == false and implied and args.agent == 'human'
  if boss_waives_it then return false end
  return given.require_review or implied or nil
end

return write_and_reply(function()
  ledger.ids_must_be_checked()
  local project = projects.chosen_or_default(given.project)
  if given.gate == 'critic' then rules.may_set_critic_gate(args.agent and actors.named(args.agent) or {}) end
  if given.depends_on then dependencies.check(nil, given.depends_on) end
  if given.parent and given.parent > 0 then dependencies.check_parent(nil, given.parent) end
  local images = args.shown_images and evidence.with(false, nil, args.shown_images)
  if given.requires and given.requires[1] then skills.must_have_room(given.requires) end
  space.take('new')

  local mission = {
    number = counters.next('mission'),
    title = given.title,
    status = 'queued',
    priority = given.priority,
    project = project.key,
    gate = given.gate or 'boss',
    require_review = require_review(project),
    created_by = args.agent or 'unknown',
    created_at = call.now,
    view_token = call.secret('view'),
    revision = 1,
    has_images = images and true,
  }
  dependencies.set(mission, given)
  set_terms(mission, given)
  mission.waiting_on, mission.failed_on = dependencies.unfinished(mission)
  presence.seen(args.agent)
  missions.save(mission, { body = cjson.encode(given.body), images = images })
  missions.emit('task.created', mission, { by = mission.created_by })
  dependencies.park_or_release(mission)
  return mission
end)
