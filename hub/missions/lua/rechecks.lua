-- Works out again, in short steps, whether missions are stranded. See `stranding`.
local call = require 'storage/call'
local due = require 'storage/due'
local index = require 'missions/index'
local missions = require 'missions/records'
local move = require 'missions/move'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local skills = require 'missions/skills'
local stranding = require 'missions/stranding'

local rechecks = {}

local BATCH = 50
local WAITING_FOR = { [presence.LEADS] = index.GOALS, [presence.JUDGES] = index.by_status('review', 'critic') }

local function news(mission, was_stranded)
  if mission.stranded == 'stalled' then return 'it has been held for long without a note' end
  if mission.stranded then return 'no agent will pick it up' end
  return was_stranded and 'an agent can pick it up again'
    or 'its reservation lapsed, since the agent has left or lacks a skill'
end

-- Saves the mission if that changes anything, and returns whether it did.
local function recheck(number)
  local mission = missions.load(number)
  if not mission then return false end
  call.spend(missions.SAVE_BYTES / 4)
  if mission.reviewer and mission.reviewer ~= 'human' and not roster.has(mission.reviewer) then
    move.report_end_of_review(mission, 'its critic, ' .. mission.reviewer .. ', has left the roster')
    return true
  end
  local stranded, lapsed, recheck_at = mission.stranded, mission.lapsed, mission.recheck_at
  local lacks = cjson.encode(mission.lacks)
  stranding.assess(mission)
  local is_news = mission.stranded ~= stranded or mission.lapsed ~= lapsed
  local has_changed = is_news or mission.recheck_at ~= recheck_at or cjson.encode(mission.lacks) ~= lacks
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

local function waiting_for(who)
  local set = who:match('^\t\t(.*)')
  return WAITING_FOR[who] or set and skills.index(set) or index.by_reservation(who)
end

local function go_on_from(who, position)
  if position then
    redis.call('ZADD', presence.CHANGES, position, who)
  else
    redis.call('ZREM', presence.CHANGES, who)
  end
end

-- Rechecks the next batch of the missions that wait for an agent, a role or skills whose presence has changed. Returns
-- how many it looked at.
function rechecks.after_change_of(who)
  local after = redis.call('ZSCORE', presence.CHANGES, who)
  if not after then return 0 end
  if who == presence.SKILLS then
    go_on_from(who, skills.cover_again(tonumber(after)))
    return 1
  end
  local waiting = waiting_for(who)
  local numbers = index.merge({ waiting }, tonumber(after), BATCH)
  local done = 0
  while done < #numbers and not (done > 0 and call.has_done_enough()) do
    done = done + 1
    due.attempt(waiting, numbers[done], recheck)
  end
  local has_started_again = redis.call('ZSCORE', presence.CHANGES, who) ~= after
  if not has_started_again then go_on_from(who, (done < #numbers or done == BATCH) and numbers[done]) end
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
