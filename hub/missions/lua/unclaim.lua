#!lua flags=allow-oom
-- Puts a mission back as it was before a claim that never reached its caller.
-- @args missions/settings missions/undoing
-- @arg number The mission's number.
-- @arg lease_id The lease_id that the claim gave.
local call = require 'storage/call'
local dependencies = require 'missions/dependencies'
local may_undo = require 'missions/undoing'
local missions = require 'missions/records'
local move = require 'missions/move'

local args = call.args

local mission = missions.load(args.number)
local can_be_undone = mission and mission.before_claim and move.lease_id(mission) == args.lease_id
if not (can_be_undone and may_undo()) then return 'false' end

move.undo_claim(mission)
move.report(mission, 'claimed', 'the claim did not reach its caller; back to queue')
dependencies.park_or_release(mission)
return 'true'
