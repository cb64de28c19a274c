#!lua flags=no-writes
-- Reads one mission.
-- @args access/reader
-- @arg number? Its number.
-- @arg view_token? Or else the token of its record page.
-- @arg tail? How much of its log is wanted: see `log`.
local call = require 'storage/call'
local index = require 'missions/index'
local missions = require 'missions/records'

local args = call.args
return missions.view(missions.get(args.number or redis.call('HGET', index.VIEWS, args.view_token)))
