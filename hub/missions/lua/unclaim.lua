#!lua flags=allow-oom
-- Puts a mission back as it was before a claim that never reached its caller.
-- @args missions/settings
-- @arg number The mission's number.
-- @arg lease_id The lease_id that the claim gave.
-- @arg idempotency? The claim's Idempotency-Key, which is forgotten.
-- @arg seed Random text, from which links are made.
local call = require 'storage/call'
local dependencies = require 'missions/dependencies'
local missions = require 'missions/records'
local move = require 'missions/move'

local args = call.args

local mission = missions.load(args.number)
local can_be_undone = mission and mission.before_claim and move.lease_id(mission) == args.lease_id
if not can_be_undone then return 'false' end
if args.idempotency then
  -- If a retry has been answered with this claim, the caller did get it. If not, forget the Idempotency-Key, so that a
  -- retry makes a new claim.
  local key = call.prefix .. 'once:' .. args.idempotency.key
  if cjson.decode(redis.call('GET', key) or '{}').replayed then return 'false' end
  redis.call('DEL', key)
end

move.undo_claim(mission)
move.report(mission, 'claimed', 'the claim did not reach its caller; back to queue')
dependencies.park_or_release(mission)
return 'true'
