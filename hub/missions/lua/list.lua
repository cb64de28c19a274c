#!lua flags=no-writes
-- A batch of missions, by age.
-- filter: see missions/filter; after: a mission's number, or 0; count; newest_first?; summary?
local call = require 'storage/call'
local json = require 'storage/json'
local filters = require 'missions/filter'
local missions = require 'missions/records'

local args = call.args

local sign = args.newest_first and -1 or 1
local function comes_first(a, b) return sign * a < sign * b end

-- Once there are enough, no later source is read beyond the last of them.
local numbers = {}
for _, key in ipairs((filters.sources(args.filter))) do
  local from = args.after > 0 and '(' .. args.after or (args.newest_first and '+inf' or '-inf')
  local to = numbers[args.count + 1] or (args.newest_first and '-inf' or '+inf')
  local range = {'ZRANGE', key, from, to, 'BYSCORE', 'LIMIT', 0, args.count + 1, args.newest_first and 'REV' or nil}
  for _, number in ipairs(redis.call(unpack(range))) do numbers[#numbers + 1] = tonumber(number) end
  table.sort(numbers, comes_first)
  for at = #numbers, args.count + 2, -1 do numbers[at] = nil end
end

return json.batch(numbers, args.count, function(number)
  local mission = missions.find(number)
  if not (mission and filters.matches(args.filter, mission)) then return nil end
  return args.summary and missions.summary(mission) or missions.view(mission)
end)
