-- Applies one change to a mission, whole or not at all. A PATCH and a capability link both come through here.
-- change: {status?, note?, activity?, lease_minutes?, lease_id?, if_revision?, title?, body?, priority?, gate?, require_review?,
--          items?, verdicts?, artifacts?, project?, release?}, with no empty list; and what dependencies.set takes
local call = require 'storage/call'
local dependencies = require 'missions/dependencies'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'
local parts = require 'missions/parts'
local projects = require 'projects/records'
local roster = require 'roster/records'
local rules = require 'missions/rules'
local statuses = require 'missions/statuses'

-- A renewal that comes after the expiry, and before anyone else's claim, takes the mission back.
local function destination(mission, actor, change)
  if change.status then return change.status end
  local late_renewal = change.lease_minutes and mission.expired_from and actor.name == mission.holder
  return late_renewal and mission.expired_from or mission.status
end

local function live_project(mission)
  local project = projects.load(mission.project)
  if not project.deleted then return project end
  return projects.find(project.id) or call.refuse(409, 'project_deleted',
    'the project "' .. project.id .. '" was deleted; create it again to reopen t-' .. mission.number)
end

local function edit(mission, change, to, texts)
  if next(texts) or (change.title and change.title ~= mission.title) then mission.revision = mission.revision + 1 end
  mission.title = change.title or mission.title
  mission.priority = change.priority or mission.priority
  mission.gate = change.gate or mission.gate

  local enters_boss_review = to == 'review' and mission.status ~= 'review' and mission.gate == 'boss'
  if call.args.strict and (change.gate == 'boss' or enters_boss_review) then mission.require_review = true end
  if change.require_review then
    mission.require_review = true
  elseif change.require_review == false and missions.requires_review(mission) then
    mission.require_review = false
  end
end

-- Returns the event, and whether this was a claim.
local function advance(mission, actor, change, to)
  local from = mission.status
  if statuses[to].leased and not statuses[from].leased then
    move.claim(mission, to, actor.name, change.lease_minutes, change.lease_id ~= nil)
    return 'task.claimed', true
  end

  if statuses[to].leased and change.lease_minutes then move.renew(mission, change.lease_minutes) end
  if to ~= from then
    if (from == 'queued' or mission.poisoned and statuses[to].closed) and actor.name == mission.holder then mission.assignee = mission.holder end
    move.to(mission, to)
    return statuses[to].event
  end

  if change.status and mission.links and mission.links.exp <= call.now then move.issue_links(mission) end
  return 'task.updated'
end

-- Returns a dependency that will never be done, if the mission has been given one.
local function rewire(mission, change, requeued, is_rechecked)
  local dead
  dependencies.set(mission, change)
  if is_rechecked then mission.waiting_on, dead = dependencies.unfinished(mission) end
  if not requeued or change.depends_on then return dead end
  dependencies.drop_dead(mission)
end

-- The boss is rung once a round, when a judge has cleared it.
local function clears_for_the_boss(mission, actor, change)
  return mission.status == 'review' and mission.gate == 'boss' and not mission.cleared_by
    and actor.judge and (change.status or change.gate)
end

local function log_line(mission, change, from)
  if change.note then return change.note end
  if mission.status ~= from then return 'status → ' .. mission.status end
  if change.project then return 'moved to ' .. change.project end
  if change.release then return 'reservation released' end
  if change.items then return 'filed ' .. #change.items .. ' review item(s)' end
  for field in pairs(change) do
    if field ~= 'verdicts' then return 'updated' end
  end
  return not change.verdicts and 'updated' or nil
end

-- Returns {prev_status, lease_id?}.
return function(mission, actor, change)
  local from, to = mission.status, destination(mission, actor, change)

  local was_waiting, reopens = statuses.is_waiting(mission), statuses[from].closed and not statuses[to].closed
  if change.project == projects.load(mission.project).id then change.project = nil end

  rules.check(mission, actor, change, to)
  local project = change.project and projects.chosen(change.project) or reopens and live_project(mission)
  local depends_on = change.depends_on or reopens and mission.depends_on
  if depends_on then dependencies.check(mission, depends_on) end
  if change.parent and change.parent > 0 and change.parent ~= mission.parent then
    dependencies.check_parent(mission, change.parent)
  end
  local texts, verdict_line = parts.changed(mission, change, actor)
  -- Nothing refuses from here on.

  if project then
    if missions.requires_review(mission) then mission.require_review = true end
    mission.project = project.key
  end
  edit(mission, change, to, texts)
  local event, claimed = advance(mission, actor, change, to)
  if change.release then move.unreserve(mission) end
  local dead = rewire(mission, change, to == 'queued' and from ~= 'queued', depends_on)
  if clears_for_the_boss(mission, actor, change) then
    event, mission.cleared_by = 'task.review', actor.by
  end

  if verdict_line then log.append(mission.number, actor.by, verdict_line) end
  local line = log_line(mission, change, from)
  local position = line and log.append(mission.number, actor.by, line, change.activity)
  local asks = event == 'task.review' or event == 'task.blocked'
    or (change.status == 'blocked' and actor.name == mission.holder)
  if asks and change.note then mission.ask = position end

  missions.save(mission, texts)
  missions.emit(event, mission, {by = actor.by, prev_status = from, note = change.note, activity = change.activity})
  if change.activity and roster.has(actor.by) then roster.set(actor.by, {activity = cjson.encode(change.activity)}) end
  if was_waiting and to == 'queued' and not statuses.is_waiting(mission) then dependencies.emit_ready(mission) end
  dependencies.park_if_dead(mission, dead)
  if to ~= from and (statuses[to].closed or statuses[from].closed) then dependencies.tell_dependants(mission) end
  return {prev_status = from, lease_id = claimed and move.lease_id(mission) or nil}
end
