-- Works out again, in short steps, whether missions are stranded. See `stranding`.
local call = require 'storage/call'
local index = require 'missions/index'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local stranding = require 'missions/stranding'

local rechecks = {}

local BATCH = 50
local WAITING_FOR = {[presence.LEADS] = index.GOALS, [presence.JUDGES] = index.by_status('review', 'critic')}

local function news(mission, was_stranded)
  if mission.stranded then return 'no agent will pick it up' end
  return was_stranded and 'an agent can pick it up again' or 'its reservation lapsed, since the agent has left'
end

-- Saves the mission if that changes anything. Returns whether it exists.
local function recheck(number)
  local mission = missions.load(number)
  if not mission then return false end
  local stranded, lapsed, recheck_at = mission.stranded, mission.lapsed, mission.recheck_at
  stranding.assess(mission)
  local is_news = mission.stranded ~= stranded or mission.lapsed ~= lapsed
  if is_news or mission.recheck_at ~= recheck_at then missions.store(mission) end
  if is_news then missions.emit('task.updated', mission, {by = 'system', prev_status = mission.status, note = news(mission, stranded)}) end
  return true
end

-- The next batch of the missions that wait for an agent, or for a role, if its presence has changed.
-- Returns how many it looked at.
function rechecks.after_change_of(who)
  local after = redis.call('ZSCORE', presence.CHANGES, who)
  if not after then return 0 end
  local waiting = WAITING_FOR[who] or index.by_reservation(who)
  local numbers = index.merge({waiting}, tonumber(after), BATCH)
  for _, number in ipairs(numbers) do recheck(number) end
  if #numbers == BATCH then redis.call('ZADD', presence.CHANGES, numbers[BATCH], who) else redis.call('ZREM', presence.CHANGES, who) end
  return #numbers
end

-- Returns whether more may be due.
function rechecks.run_due()
  local due = redis.call('ZRANGE', index.RECHECKS, '-inf', call.now, 'BYSCORE', 'LIMIT', 0, BATCH)
  for _, number in ipairs(due) do
    if not recheck(number) then redis.call('ZREM', index.RECHECKS, number) end
  end
  local changed, looked_at = redis.call('ZRANGE', presence.CHANGES, 0, BATCH - 1), #due
  for _, who in ipairs(changed) do
    if looked_at < BATCH then looked_at = looked_at + rechecks.after_change_of(who) end
  end
  return #due == BATCH or changed[1] ~= nil
end

return rechecks
