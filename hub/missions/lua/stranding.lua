-- A mission is stranded if no agent will pick it up from the queue or from critic review. It then counts as needing the
-- boss. This is worked out at every save, and again by `rechecks` when time passes or an agent comes or goes.
local call = require 'storage/call'
local presence = require 'roster/presence'
local queue = require 'missions/queue'
local roster = require 'roster/records'
local statuses = require 'missions/statuses'

local stranding = {}

-- The reservation stays on the record until the next claim; only the lane changes.
function stranding.lapse(mission)
  mission.lapses_at, mission.lapsed = nil, true
end

-- Sets `stranded` to the reason, or `recheck_at` to the earliest time at which there could be one.
function stranding.assess(mission)
  mission.stranded, mission.recheck_at = nil, nil
  if mission.status == 'review' and mission.gate == 'critic' then
    -- A critic is often started only when a review appears, so wait for one as long as for a silent agent.
    local grace = (mission.moved_at or mission.created_at) + call.args.silence
    mission.recheck_at = grace > call.now and grace or presence.of_role(presence.JUDGES, mission.project)
    mission.stranded = not mission.recheck_at and 'no_critic' or nil
  end
  if mission.status ~= 'queued' then return end
  local reserved_for = statuses.kept_for(mission)
  local agent_has_left = reserved_for and reserved_for ~= 'human' and not roster.has(reserved_for)
  if agent_has_left then stranding.lapse(mission) end
  if statuses.is_waiting(mission) then return end

  local lane = queue.lane(mission)
  if not lane then
    mission.stranded = 'proposal'
  elseif lane == queue.GOALS then
    mission.recheck_at = presence.of_role(presence.LEADS, mission.project)
    mission.stranded = not mission.recheck_at and 'no_lead' or nil
  elseif lane ~= queue.POOL then
    mission.recheck_at = presence.of_agent(lane, mission.project)
    mission.stranded = not mission.recheck_at and 'absent' or nil
  end
end

return stranding
