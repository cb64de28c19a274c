-- A mission is stranded if no agent will pick it up from the queue or from critic review, or if its holder has gone on
-- for hours without a note. It then counts as needing the boss. This is worked out at every save, and again by
-- `rechecks` when time passes or an agent comes, goes or changes.
local call = require 'storage/call'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local skills = require 'missions/skills'
local statuses = require 'missions/statuses'

local stranding = {}

-- The reservation stays on the record until the next claim; only the lane changes.
function stranding.lapse(mission)
  mission.lapses_at, mission.lapsed = nil, true
end

local function wait_for(mission, present_until, reason)
  mission.recheck_at, mission.stranded = present_until, not present_until and reason or nil
end

local function assess_review(mission)
  -- A critic is often started only when a review appears, so wait for one as long as for a silent agent.
  local grace = math.max((mission.moved_at or mission.created_at) + call.args.silence, mission.review_until or 0)
  wait_for(mission, grace > call.now and grace or presence.of_role(presence.JUDGES, mission.project), 'no_critic')
end

local function assess_work(mission)
  local stalls_at = (mission.noted_at or mission.claimed_at or mission.moved_at or call.now) + call.args.stall
  -- An ordinary lease ends before that, and so needs no recheck. A lead holds a goal for as long as its missions take.
  if stalls_at < mission.lease_until and mission.holder ~= 'human' and not statuses.is_goal(mission) then
    wait_for(mission, stalls_at > call.now and stalls_at or nil, 'stalled')
  end
end

local function assess_queued(mission, covered)
  local agent = statuses.kept_for(mission)
  mission.lacks = agent and skills.lacked_by(agent, mission)
  local cannot_take_it = agent and agent ~= 'human' and not roster.has(agent) or mission.lacks
  if cannot_take_it and not mission.assigned then
    stranding.lapse(mission)
    agent, mission.lacks = nil, nil
  end
  if statuses.is_waiting(mission) or statuses.lacks_approval(mission) then return end

  if agent then
    wait_for(mission, presence.of_agent(agent, mission.project), 'absent')
    if mission.lacks and roster.has(agent) then wait_for(mission, nil, 'no_skills') end
  elseif statuses.is_proposal(mission) then
    mission.stranded = 'proposal'
  else
    if statuses.is_goal(mission) then
      wait_for(mission, presence.of_role(presence.LEADS, mission.project), 'no_lead')
    end
    local are_missing, lacks = skills.are_missing(mission, covered or 'true')
    if are_missing and not mission.stranded then
      wait_for(mission, nil, 'no_skills')
      mission.lacks = lacks
    end
  end
end

-- Sets `stranded` to the reason, or `recheck_at` to the earliest time at which there could be one.
function stranding.assess(mission)
  mission.stranded, mission.recheck_at, mission.lacks = nil, nil, nil
  local covered = mission.requires and not statuses[mission.status].closed and skills.list(skills.set_for(mission))
  if mission.status == 'queued' then
    assess_queued(mission, covered)
  elseif mission.lease_until then
    assess_work(mission)
  elseif mission.status == 'review' and mission.gate == 'critic' then
    assess_review(mission)
  end
end

return stranding
