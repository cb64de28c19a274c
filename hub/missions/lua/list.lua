#!lua flags=no-writes
-- A batch of missions, by age. If archived missions may belong in it, this answers {question} instead (see
-- `filters.candidates`), and is then run again with the `numbers` from both stores.
-- @args access/reader missions/lending
-- @arg filter See `filter`.
-- @arg summary Leave out the brief, the log, items and artifacts.
-- @arg after? A mission's number, or 0.
-- @arg count? How many are wanted.
-- @arg newest_first? Otherwise the oldest come first.
-- @arg numbers? In place of those three: the missions to give, if they match.
local call = require 'storage/call'
local json = require 'storage/json'
local filters = require 'missions/filter'
local missions = require 'missions/records'

local args = call.args
local numbers, question = args.numbers, nil
if not numbers then
  numbers, question = filters.candidates(args.filter, args.after, args.count + 1, args.newest_first)
end
if question then return cjson.encode({ question = question }) end

return json.batch(numbers, args.count or #numbers, function(number)
  local mission = missions.find(number)
  if not (mission and filters.matches(args.filter, mission)) then return nil end
  return args.summary and missions.summary(mission) or missions.view(mission)
end)
