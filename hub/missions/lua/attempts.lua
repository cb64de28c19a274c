-- A mission may be tried more than once. An attempt fails when its holder says so, or runs out of time.
local call = require 'storage/call'
local log = require 'missions/log'
local move = require 'missions/move'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'

local attempts = {}

local LONGEST_DELAY_MS = 3600000

local function most(mission)
  return mission.max_attempts or projects.load(mission.project).max_attempts or 1
end

-- Whether the actor is the one who is at work on the mission. Anyone else's `failed` is a decision, and is final.
function attempts.is_making_one(mission, actor)
  local is_unfinished = statuses[mission.status].leased or mission.expired_from or mission.blocked_for == 'question'
  return is_unfinished and actor.name ~= nil and actor.name == mission.holder
end

-- Counts a failed attempt. Returns how long the next must wait, in ms; nil if that was the last.
function attempts.fail(mission)
  if most(mission) == 1 then return nil end
  mission.attempts = (mission.attempts or 0) + 1
  if mission.attempts >= most(mission) then return nil end
  -- Missions that failed together, as in an outage, are not to come back together.
  local jitter = 0.75 + tonumber(call.secret('jitter' .. mission.number):sub(1, 4), 16) / 2 ^ 17
  return math.ceil(math.min(call.args.retry_delay * 2 ^ (mission.attempts - 1), LONGEST_DELAY_MS) * jitter)
end

-- Puts the mission back in the queue, where it waits for `delay` ms.
function attempts.put_back(mission, delay)
  move.to(mission, 'queued')
  mission.result_outdated = mission.has_result
  mission.not_before, mission.delayed = math.max(mission.not_before or 0, call.now + delay), true
end

function attempts.in_words(mission, delay)
  if not mission.attempts then return nil end
  local said = string.format('attempt %d of %d failed', mission.attempts, most(mission))
  return delay and string.format('%s; the next may begin in %d s', said, math.ceil(delay / 1000)) or said
end

-- Logs a failed attempt that is to be followed by another. Its holder needs a new claim, so that the same `failed`,
-- sent twice, does not close the mission.
function attempts.note_retry(mission, delay)
  move.stop(mission, 'system', log.append(mission.number, 'system', attempts.in_words(mission, delay)))
end

return attempts
