#!lua flags=no-writes
-- A batch of missions, by age.
-- filter: see missions/filter; after: a mission's number, or 0; count; newest_first?; summary?
local call = require 'storage/call'
local json = require 'storage/json'
local filters = require 'missions/filter'
local missions = require 'missions/records'

local args = call.args

local function range(key)
  if not args.newest_first then
    return redis.call('ZRANGE', key, '(' .. args.after, '+inf', 'BYSCORE', 'LIMIT', 0, args.count + 1)
  end
  local from = args.after > 0 and '(' .. args.after or '+inf'
  return redis.call('ZRANGE', key, from, '-inf', 'BYSCORE', 'REV', 'LIMIT', 0, args.count + 1)
end

local numbers = {}
for _, key in ipairs((filters.sources(args.filter))) do
  for _, number in ipairs(range(key)) do numbers[#numbers + 1] = tonumber(number) end
end
table.sort(numbers, args.newest_first and function(a, b) return a > b end or nil)

return json.batch(numbers, args.count, function(number)
  local mission = missions.load(number)
  if not (mission and filters.matches(args.filter, mission)) then return nil end
  return args.summary and json.object(missions.head(mission)) or missions.view(mission)
end)
