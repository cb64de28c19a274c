#!lua flags=no-writes
-- A batch of missions, by age.
-- @args access/reader
-- @arg filter See `filter`.
-- @arg after A mission's number, or 0.
-- @arg count How many are wanted.
-- @arg newest_first Otherwise the oldest come first.
-- @arg summary Leave out the brief, the log, items and artifacts.
local call = require 'storage/call'
local json = require 'storage/json'
local filters = require 'missions/filter'
local index = require 'missions/index'
local missions = require 'missions/records'

local args = call.args
local numbers = index.merge(filters.sources(args.filter), args.after, args.count + 1, args.newest_first)

return json.batch(numbers, args.count, function(number)
  local mission = missions.find(number)
  if not (mission and filters.matches(args.filter, mission)) then return nil end
  return args.summary and missions.summary(mission) or missions.view(mission)
end)
