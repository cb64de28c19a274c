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

local function is_dead(mission)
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

-- Those of its dependencies that are not done, or nil; and the first that never will be.
function dependencies.unfinished(mission)
  local numbers, dead = {}, nil
  for _, number in ipairs(mission.depends_on or {}) do
    local other = missions.load(number)
    if other.status ~= 'done' then numbers[#numbers + 1] = number end
    dead = dead or is_dead(other) and other
  end
  return numbers[1] and numbers or nil, dead or nil
end

-- Putting a mission back in the queue is the answer to a dependency that failed.
function dependencies.drop_dead(mission)
  if not mission.waiting_on then return end
  local kept = {}
  for _, number in ipairs(mission.depends_on) do
    if not is_dead(missions.load(number)) then kept[#kept + 1] = number end
  end
  mission.depends_on = kept[1] and kept or nil
  mission.waiting_on = dependencies.unfinished(mission)
end

local function bad_news(mission, dead)
  local note = 'depends on t-' .. dead.number .. ', which ended ' .. dead.status .. '; an answer drops that dependency'
  return note, log.append(mission.number, 'system', note)
end

function dependencies.emit_ready(mission)
  mission.moved_at = call.now
  missions.save(mission)
  missions.emit('task.ready', mission, {by = 'system', prev_status = 'queued'})
end

-- To be called once a queued mission has been saved: parks it if it would wait for ever.
function dependencies.park_if_dead(mission, dead)
  if not (dead and mission.status == 'queued') then return end
  -- So that the answer sends it back to whoever it was reserved for.
  mission.assignee = not mission.lapsed and mission.reserved_for or nil
  move.to(mission, 'blocked')
  local note
  note, mission.ask = bad_news(mission, dead)
  missions.save(mission)
  missions.emit('task.blocked', mission, {by = 'system', prev_status = 'queued', note = note})
end

-- To be called once a mission has been saved with a status that is, or was, closed.
function dependencies.tell_dependants(ended)
  for _, number in ipairs(redis.call('ZRANGE', index.dependants(ended.number), 0, -1)) do
    local mission = missions.load(number)
    local was_waiting, unfinished, waiting_on = statuses.is_waiting(mission), {}, {}
    for _, other in ipairs(mission.waiting_on or {}) do unfinished[other] = true end
    unfinished[ended.number] = ended.status ~= 'done'
    for _, other in ipairs(mission.depends_on) do waiting_on[#waiting_on + 1] = unfinished[other] and other or nil end
    mission.waiting_on = waiting_on[1] and waiting_on or nil

    if was_waiting and not statuses.is_waiting(mission) then
      dependencies.emit_ready(mission)
    elseif is_dead(ended) and mission.status == 'queued' then
      dependencies.park_if_dead(mission, ended)
    else
      local note = is_dead(ended) and bad_news(mission, ended) or nil
      missions.save(mission)
      missions.emit('task.updated', mission, {by = 'system', prev_status = mission.status, note = note})
    end
  end
end

return dependencies
