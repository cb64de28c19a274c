-- A mission that no agent will pick up, from the queue or from critic review, is stranded, and counts as needing the
-- boss. That is worked out at every save, and again by `rechecks` when time passes or an agent comes or goes. Needs
-- args.silence.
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
    -- Critics are often started by the review itself, so they get as long as a silent agent would.
    local grace = (mission.moved_at or mission.created_at) + call.args.silence
    mission.recheck_at = grace > call.now and grace or presence.of_role(presence.JUDGES, mission.project)
    mission.stranded = not mission.recheck_at and 'no_critic' or nil
  end
  if mission.status ~= 'queued' then return end
  local reserved_for = statuses.kept_for(mission)
  if reserved_for and reserved_for ~= 'human' and not roster.has(reserved_for) then stranding.lapse(mission) end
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
