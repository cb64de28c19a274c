-- What a mission waits for, and the goal that it belongs to. The limits keep every script here short.
local call = require 'storage/call'
local index = require 'missions/index'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'
local statuses = require 'missions/statuses'

local dependencies = {}

local MOST_DEPENDANTS = 500
local MOST_UPSTREAM = 1000
local MOST_ANCESTORS = 20

local function invalid(field, problem)
  call.refuse(400, 'invalid', field .. ': ' .. problem, {field = field})
end

local function has_failed(mission)
  return statuses[mission.status].closed and mission.status ~= 'done'
end

local function must_not_loop(number, depends_on)
  local seen, queue, at = {}, {unpack(depends_on)}, 0
  while at < #queue do
    at = at + 1
    if queue[at] == number then invalid('depends_on', 'that would be a cycle: t-' .. number .. ' would wait on itself') end
    local other = missions.load(queue[at])
    for _, further in ipairs(not statuses[other.status].closed and other.depends_on or {}) do
      if not seen[further] then queue[#queue + 1], seen[further] = further, true end
    end
    if #queue > MOST_UPSTREAM then
      invalid('depends_on', 'those wait on more than ' .. MOST_UPSTREAM .. ' others, too many to rule out a cycle')
    end
  end
end

-- `mission` is nil for a new one. Those that it already had need not be within the caller's wall.
function dependencies.check(mission, depends_on)
  local had = {}
  for _, number in ipairs(mission and mission.depends_on or {}) do had[number] = true end
  for _, number in ipairs(depends_on) do
    if mission and number == mission.number then invalid('depends_on', 'that would be a cycle: it would wait on itself') end
    if not (had[number] or missions.find(number)) then invalid('depends_on', 'there is no mission t-' .. number) end
    local key = index.dependants(number)
    if redis.call('ZCARD', key) >= MOST_DEPENDANTS and not (mission and redis.call('ZSCORE', key, mission.number)) then
      invalid('depends_on', MOST_DEPENDANTS .. ' open missions depend on t-' .. number .. ', which is the limit')
    end
  end
  if mission and redis.call('EXISTS', index.dependants(mission.number)) == 1 then
    must_not_loop(mission.number, depends_on)
  end
end

function dependencies.check_parent(mission, number)
  local ancestor = missions.find(number) or invalid('parent', 'there is no mission t-' .. number)
  for _ = 1, MOST_ANCESTORS do
    if mission and ancestor.number == mission.number then invalid('parent', 'that would be a cycle') end
    if not ancestor.parent then return end
    ancestor = missions.load(ancestor.parent)
  end
  invalid('parent', 'goals nest at most ' .. MOST_ANCESTORS .. ' deep')
end

-- given: {depends_on?, parent?, not_before?}, where an empty list or 0 clears the field
function dependencies.set(mission, given)
  if given.depends_on then mission.depends_on = given.depends_on[1] and given.depends_on or nil end
  if given.not_before then
    mission.not_before, mission.delayed = given.not_before > 0 and given.not_before or nil, given.not_before > call.now or nil
  end
  if given.parent then
    mission.parent = given.parent > 0 and given.parent or nil
    local parent = missions.load(mission.parent)
    if parent and not parent.is_parent then
      parent.is_parent = true
      missions.save(parent)
    end
  end
end

-- Those of its dependencies that are not done, and those of them that ended failed or discarded; nil for none.
function dependencies.unfinished(mission)
  local waiting_on, failed_on = {}, {}
  for _, number in ipairs(mission.depends_on or {}) do
    local other = missions.load(number)
    if other.status ~= 'done' then waiting_on[#waiting_on + 1] = number end
    if has_failed(other) then failed_on[#failed_on + 1] = number end
  end
  return waiting_on[1] and waiting_on or nil, failed_on[1] and failed_on or nil
end

local function as_set(numbers)
  local set = {}
  for _, number in ipairs(numbers or {}) do set[number] = true end
  return set
end

local function dependencies_in(mission, set)
  local numbers = {}
  for _, number in ipairs(mission.depends_on) do numbers[#numbers + 1] = set[number] and number or nil end
  return numbers[1] and numbers or nil
end

function dependencies.without_the_failed(mission)
  local kept = as_set(mission.depends_on)
  for _, number in ipairs(mission.failed_on) do kept[number] = nil end
  return dependencies_in(mission, kept) or {}
end

local function bad_news(failed)
  return 'depends on t-' .. failed.number .. ', which ended ' .. failed.status
end

function dependencies.emit_ready(mission)
  mission.moved_at = call.now
  missions.save(mission)
  missions.emit('task.ready', mission, {by = 'system', prev_status = 'queued'})
end

-- Parks a queued mission that would wait for ever, and puts back one that was parked for that and no longer would.
-- Returns whether it did either.
function dependencies.park_or_release(mission)
  if mission.status == 'queued' and mission.failed_on then
    move.park(mission, 'dependency', bad_news(missions.load(mission.failed_on[1])))
    return true
  end
  if mission.blocked_for == 'dependency' and not mission.failed_on then
    move.to(mission, 'queued')
    move.report(mission, 'blocked', 'it no longer depends on a mission that failed; back to queue')
    return true
  end
end

-- To be called once a mission has been saved with a status that is, or was, closed.
function dependencies.tell_dependants(moved)
  for _, number in ipairs(redis.call('ZRANGE', index.dependants(moved.number), 0, -1)) do
    local mission = missions.load(number)
    local was_waiting, unfinished, failed = statuses.is_waiting(mission), as_set(mission.waiting_on), as_set(mission.failed_on)
    unfinished[moved.number], failed[moved.number] = moved.status ~= 'done', has_failed(moved)
    mission.waiting_on, mission.failed_on = dependencies_in(mission, unfinished), dependencies_in(mission, failed)

    if was_waiting and not statuses.is_waiting(mission) then
      dependencies.emit_ready(mission)
    elseif not dependencies.park_or_release(mission) then
      local note = has_failed(moved) and bad_news(moved) or nil
      if note then log.append(mission.number, 'system', note) end
      -- The boss's choices on it are no longer the ones that he was shown.
      if mission.blocked_for == 'dependency' then mission.revision = mission.revision + 1 end
      missions.save(mission)
      missions.emit('task.updated', mission, {by = 'system', prev_status = mission.status, note = note})
    end
  end
end

return dependencies
