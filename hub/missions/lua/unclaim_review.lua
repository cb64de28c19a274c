#!lua flags=allow-oom
-- Ends a critic's lease that never reached its caller.
-- @args missions/settings missions/undoing
-- @arg number The mission's number.
-- @arg review_until When that lease would have ended.
local call = require 'storage/call'
local may_undo = require 'missions/undoing'
local missions = require 'missions/records'
local move = require 'missions/move'

local mission = missions.load(call.args.number)
if not (mission and mission.review_until == call.args.review_until and may_undo()) then return 'false' end
move.report_end_of_review(mission, 'the claim of the review did not reach its caller')
return 'true'
