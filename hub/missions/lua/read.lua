#!lua flags=no-writes
-- Reads one mission.
-- @args access/reader missions/lending
-- @arg number? Its number.
-- @arg view_token? Or else the token of its record page.
-- @arg tail? How much of its log is wanted: see `log`.
local call = require 'storage/call'
local missions = require 'missions/records'

local args = call.args
return missions.view(missions.get(args.number or missions.with_view_token(args.view_token)))
