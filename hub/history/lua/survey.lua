#!lua flags=no-writes
-- For the doctor: what the database should have of each of these missions. That is {stamp, status} if it is archived,
-- {revision, log_total, status, is_stuck?} if it is in Redis, {} if there is none, and null if it is still to be
-- copied.
-- @arg numbers The missions' numbers.
local call = require 'storage/call'
local json = require 'storage/json'
local LEAVING = require 'history/leaving'
local ledger = require 'sql/ledger'
local log = require 'missions/log'
local marks = require 'sql/marks'
local missions = require 'missions/records'
local statuses = require 'missions/statuses'

local function expected(number)
  local mission = missions.outline(number) or {}
  if mission.stamp or not mission.status then return { stamp = mission.stamp, status = mission.status } end
  local is_stuck = statuses[mission.status].closed and not redis.call('ZSCORE', LEAVING, number) or nil
  return { revision = mission.revision, log_total = log.length(number), status = mission.status, is_stuck = is_stuck }
end

local texts = {}
for at, number in ipairs(call.args.numbers) do
  local is_known, found = false, nil
  if not (marks.has(number) or ledger.walk_before(number)) then
    is_known, found = pcall(expected, number)
  end
  texts[at] = is_known and cjson.encode(found) or 'null'
end
return json.array(texts)
