-- Works out again, in short steps, whether missions are stranded. See `stranding`.
local call = require 'storage/call'
local due = require 'storage/due'
local index = require 'missions/index'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local stranding = require 'missions/stranding'

local rechecks = {}

local BATCH = 50
local WAITING_FOR = { [presence.LEADS] = index.GOALS, [presence.JUDGES] = index.by_status('review', 'critic') }

local function news(mission, was_stranded)
  if mission.stranded then return 'no agent will pick it up' end
  return was_stranded and 'an agent can pick it up again' or 'its reservation lapsed, since the agent has left'
end

-- Saves the mission if that changes anything, and returns whether it did.
local function recheck(number)
  local mission = missions.load(number)
  if not mission then return false end
  call.spend(missions.SAVE_BYTES / 4)
  local stranded, lapsed, recheck_at = mission.stranded, mission.lapsed, mission.recheck_at
  stranding.assess(mission)
  local is_news = mission.stranded ~= stranded or mission.lapsed ~= lapsed
  local has_changed = is_news or mission.recheck_at ~= recheck_at
  if has_changed then missions.store(mission) end
  if is_news then
    missions.emit(
      'task.updated',
      mission,
      { by = 'system', prev_status = mission.status, note = news(mission, stranded) }
    )
  end
  return has_changed
end

-- Rechecks the next batch of the missions that wait for an agent or a role whose presence has changed. Returns how many
-- it looked at.
function rechecks.after_change_of(who)
  local after = redis.call('ZSCORE', presence.CHANGES, who)
  if not after then return 0 end
  local waiting = WAITING_FOR[who] or index.by_reservation(who)
  local numbers = index.merge({ waiting }, tonumber(after), BATCH)
  local done = 0
  while done < #numbers and not (done > 0 and call.has_done_enough()) do
    done = done + 1
    due.attempt(waiting, numbers[done], recheck)
  end
  if done == #numbers and done < BATCH then
    redis.call('ZREM', presence.CHANGES, who)
  else
    redis.call('ZADD', presence.CHANGES, numbers[done], who)
  end
  return done
end

-- Returns whether more may be due.
function rechecks.run_due()
  local more = due.each(index.RECHECKS, BATCH, function(number)
    if not recheck(number) then index.mend(index.RECHECKS, number, missions.load(number)) end
  end)
  local changed = redis.call('ZRANGE', presence.CHANGES, 0, BATCH - 1)
  for _, who in ipairs(changed) do
    if not call.has_done_enough() then rechecks.after_change_of(who) end
  end
  return more or changed[1] ~= nil
end

return rechecks
