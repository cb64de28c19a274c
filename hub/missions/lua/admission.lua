-- Which changes to a mission still pass when the hub, or the caller's allowance, has no room: those that keep or end
-- work in hand. None of them can be repeated without end while adding to what is stored.
local call = require 'storage/call'
local space = require 'access/space'
local statuses = require 'missions/statuses'

-- An agent's result may be this large, with all that its call carries.
local RESULT_BYTES = 64 * 1024

local function winds_down(mission, to)
  local from = mission.status
  if to == from or statuses[from].closed or statuses[to].leased then return false end
  local was_at_work = statuses[from].leased or mission.expired_from
  return was_at_work or statuses[to].closed or (statuses[from].parked and to ~= 'blocked')
end

local function only_renews(mission, change, to, edited)
  local adds = change.items or change.artifacts or change.verdicts or edited[1]
  local renews = change.lease_minutes and statuses[mission.status].leased and to == mission.status
  local starts = mission.status == 'claimed' and to == 'in_progress'
  return (renews or starts) and not adds
end

-- Refuses a change that there is no room for. Returns true for a renewal that is to go through without its note.
return function(mission, actor, change, to, edited)
  if actor.boss and to ~= mission.status then return end
  if winds_down(mission, to) and call.bytes <= RESULT_BYTES then return space.charge() end
  if not only_renews(mission, change, to, edited) then return space.take(actor.boss and 'boss' or 'more') end
  if (change.note or call.args.once) and not space.take_if_spare() then return change.note and true end
end
