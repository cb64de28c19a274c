-- Finds missions through the smallest indexes that cover a filter.
-- A filter is {status?: [...], gate?, project?, assignee?, reserved_for?}.
local index = require 'missions/index'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'

local filters = {}

-- The sorted sets that hold every match, and how many missions are in them. With no more than status, gate and
-- project in the filter, they hold nothing else.
function filters.sources(filter)
  local project_keys = filter.project and projects.keys_showing(filter.project)
  local by_state, by_assignee = {}, filter.assignee and {}
  for _, status in ipairs(filter.status or statuses.ALL) do
    for _, gate in ipairs(filter.gate and {filter.gate} or statuses.GATES) do
      if not project_keys then by_state[#by_state + 1] = index.by_status(status, gate) end
      for _, key in ipairs(project_keys or {}) do by_state[#by_state + 1] = index.by_project(key, status, gate) end
    end
    if by_assignee then by_assignee[#by_assignee + 1] = index.by_assignee(filter.assignee, status) end
  end

  local sources, least
  for _, keys in pairs({by_state, by_assignee, filter.reserved_for and {index.by_reservation(filter.reserved_for)}}) do
    local size = 0
    for _, key in ipairs(keys) do size = size + redis.call('ZCARD', key) end
    if not least or size < least then sources, least = keys, size end
  end
  return sources, least
end

function filters.matches(filter, mission)
  for _, field in ipairs({'gate', 'assignee', 'reserved_for'}) do
    if filter[field] and mission[field] ~= filter[field] then return false end
  end
  if filter.project and projects.load(mission.project).id ~= filter.project then return false end
  for _, status in ipairs(filter.status or statuses.ALL) do
    if mission.status == status then return true end
  end
  return false
end

return filters
