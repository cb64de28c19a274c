-- Finds missions through the smallest indexes that cover a filter.
-- A filter is {status?: [...], gate?, project?, assignee?, reserved_for?, parent?, ready?, needs_boss?,
-- left_for_later?}.
local call = require 'storage/call'
local index = require 'missions/index'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'
local wall = require 'access/wall'

local filters = {}

-- The names under which a filter's missions of one status and gate are indexed.
local function states(filter, status, gate)
  if not filter.needs_boss then return statuses.indexed(status, filter.ready) end
  if statuses.needs_boss({ status = status, gate = gate }) then return { status } end
  local can_be_stranded = status == 'review' or (status == 'queued' and filter.ready ~= false)
  return { can_be_stranded and 'stranded-' .. status or nil }
end

-- Returns the sorted sets that hold every match, and how many missions are in them. They hold only matches if the
-- filter uses nothing but status, ready, gate, project and a true needs_boss.
function filters.sources(filter)
  local keys = call.args.wall
  if filter.project then
    keys = {}
    for _, key in ipairs(projects.keys_meant_by(filter.project)) do
      keys[#keys + 1] = wall.admits(key) and key or nil
    end
  end

  local by_state, by_assignee, by_parent = {}, filter.assignee and {}, filter.parent and {}
  for _, status in ipairs(filter.status or statuses.ALL) do
    for _, gate in ipairs(filter.gate and { filter.gate } or statuses.GATES) do
      for _, state in ipairs(states(filter, status, gate)) do
        if not keys then by_state[#by_state + 1] = index.by_status(state, gate) end
        for _, key in ipairs(keys or {}) do
          by_state[#by_state + 1] = index.by_project(key, state, gate)
        end
      end
    end
    if by_assignee then by_assignee[#by_assignee + 1] = index.by_assignee(filter.assignee, status) end
    if by_parent then by_parent[#by_parent + 1] = index.by_parent(filter.parent, status) end
  end

  local sources, least
  local by_reservation = filter.reserved_for and { index.by_reservation(filter.reserved_for) }
  for _, candidates in pairs({
    by_state,
    by_assignee,
    by_parent,
    by_reservation,
    filter.left_for_later and { index.LATER } or nil,
  }) do
    local filled, total = {}, 0
    for _, key in ipairs(candidates) do
      local size = redis.call('ZCARD', key)
      if size > 0 then
        filled[#filled + 1], total = key, total + size
      end
    end
    if not least or total < least then
      sources, least = filled, total
    end
  end
  return sources, least
end

function filters.matches(filter, mission)
  for _, field in ipairs({ 'gate', 'assignee', 'reserved_for', 'parent' }) do
    if filter[field] and mission[field] ~= filter[field] then return false end
  end
  if mission.status == 'queued' and filter.ready == statuses.is_waiting(mission) then return false end
  if filter.needs_boss == not statuses.needs_boss(mission) then return false end
  if filter.left_for_later == not statuses.has_items_left(mission) then return false end
  if filter.project and not projects.is_meant_by(filter.project, projects.load(mission.project)) then return false end
  for _, status in ipairs(filter.status or statuses.ALL) do
    if mission.status == status then return true end
  end
  return false
end

return filters
