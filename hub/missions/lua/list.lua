#!lua flags=no-writes
-- A batch of missions, oldest first, read through the smallest index that covers the filter.
-- filter: {status?: [...], gate?, project?, assignee?, reserved_for?}; after: a mission's number; count
local call = require 'storage/call'
local json = require 'storage/json'
local index = require 'missions/index'
local missions = require 'missions/records'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'

local args, filter = call.args, call.args.filter
local project_keys = filter.project and projects.keys_showing(filter.project)

local by_state, by_assignee, wanted = {}, filter.assignee and {}, {}
for _, status in ipairs(filter.status or statuses.ALL) do
  wanted[status] = true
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

local numbers = {}
for _, key in ipairs(sources) do
  for _, number in ipairs(redis.call('ZRANGE', key, '(' .. args.after, '+inf', 'BYSCORE', 'LIMIT', 0, args.count + 1)) do
    numbers[#numbers + 1] = tonumber(number)
  end
end
table.sort(numbers)

local function matches(mission)
  for _, field in ipairs({'gate', 'assignee', 'reserved_for'}) do
    if filter[field] and mission[field] ~= filter[field] then return false end
  end
  return wanted[mission.status] and (not filter.project or projects.load(mission.project).id == filter.project)
end

return json.batch(numbers, args.count, function(number)
  local mission = missions.load(number)
  return mission and matches(mission) and missions.view(mission)
end)
