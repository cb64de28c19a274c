-- A mission with `approve_first` waits for the boss before anyone works on it. Until he approves, it is `blocked`, so
-- it is in no queue, and has an answer link. His approval is the move back to `queued`.
local call = require 'storage/call'
local log = require 'missions/log'
local move = require 'missions/move'
local statuses = require 'missions/statuses'

local approval = {}

function approval.is_given_by(mission, actor, to)
  return actor.boss and mission.blocked_for == 'approval' and to == 'queued' or false
end

-- He approved this work, in this project, once.
local function is_withdrawn_by(mission, actor, to, edited)
  local is_reopened = statuses[mission.status].closed and not statuses[to].closed
  return edited.title or edited.body or edited.project or (is_reopened and not actor.boss)
end

-- Whether the mission would still lack its approval after a change.
function approval.is_lacking_after(mission, actor, to, edited)
  local asks = mission.approve_first
  if edited.approve_first then asks = edited.approve_first.new end
  if not asks or approval.is_given_by(mission, actor, to) then return false end
  return not mission.approved or is_withdrawn_by(mission, actor, to, edited)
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
