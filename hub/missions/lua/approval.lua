-- A mission with `approve_first` waits for the boss before anyone works on it. Until he approves, it is `blocked`, so
-- it is in no queue, and has an answer link. His approval is the move back to `queued`.
local call = require 'storage/call'
local edits = require 'missions/edits'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'
local statuses = require 'missions/statuses'

local approval = {}

function approval.is_given_by(mission, actor, to)
  return actor.boss and mission.blocked_for == 'approval' and to == 'queued' or false
end

local HARMLESS = { priority = true, labels = true, gate = true, require_review = true, approve_first = true }

-- Whether a change alters what the boss would be approving: the work and its project, or, if an agent makes it, who
-- does it, when and how often.
function approval.is_about_the_work(actor, change, edited)
  if edited.title or edited.body or edited.project then return true end
  if actor.boss then return false end
  for _, edit in ipairs(edited) do
    if not (HARMLESS[edit.field] or edits.only_delays(edit)) then return true end
  end
  return change.unassigns or false
end

-- Whether the mission would still lack its approval after a change.
function approval.is_lacking_after(mission, actor, change, to, edited)
  local asks = mission.approve_first
  if edited.approve_first then asks = edited.approve_first.new end
  if not asks or approval.is_given_by(mission, actor, to) then return false end
  local is_reopened = statuses[mission.status].closed and not statuses[to].closed and not actor.boss
  return not mission.approved or is_reopened or approval.is_about_the_work(actor, change, edited)
end

function approval.refuse_claim(mission)
  call.refuse(409, 'not_queued', 't-' .. mission.number .. " waits for the boss's approval, not queued; claim another")
end

-- Parks a mission that lacks its approval, even one that is held, and releases one that no longer needs it. Returns
-- whether it did either.
function approval.park_or_release(mission)
  local from = mission.status
  if not statuses.lacks_approval(mission) then
    if mission.blocked_for ~= 'approval' then return false end
    move.to(mission, 'queued')
    move.report(mission, from, 'it no longer needs approval; back to queue')
  elseif from == 'queued' then
    move.park(mission, 'approval', "it waits for the boss's approval before work begins")
  elseif mission.blocked_for == 'question' then
    -- So that he decides once, and not on the question and then again on the mission.
    mission.blocked_for, mission.revision = 'approval', mission.revision + 1
    missions.save(mission)
    missions.emit('task.updated', mission, { by = 'system', prev_status = from })
  elseif statuses[from].leased then
    move.to(mission, 'blocked')
    mission.blocked_for = 'approval'
    move.stop(mission, 'system', log.length(mission.number) + 1)
    move.report(mission, from, "it waits for the boss's approval before work goes on")
  else
    return false
  end
  return true
end

return approval
