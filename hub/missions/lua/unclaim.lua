#!lua
-- Puts back a mission whose claim never reached its caller.
-- number; lease_id; once?: of that claim
local call = require 'storage/call'
local dependencies = require 'missions/dependencies'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'

local NOTE = 'the claim did not reach its caller; back to queue'
local args = call.args

local mission = missions.load(args.number)
if not mission or mission.status ~= 'claimed' or move.lease_id(mission) ~= args.lease_id then return 'false' end
if args.once then
  -- If a retry has been given this claim, it did arrive. If not, a retry must claim afresh.
  local key = call.prefix .. 'once:' .. args.once.key
  if cjson.decode(redis.call('GET', key) or '{}').replayed then return 'false' end
  redis.call('DEL', key)
end

local expiries = mission.expiries
move.to(mission, 'queued')
mission.expiries = expiries
dependencies.drop_dead(mission)
log.append(mission.number, 'system', NOTE)
missions.save(mission)
missions.emit('task.requeued', mission, {by = 'system', prev_status = 'claimed', note = NOTE})
return 'true'
