#!lua flags=no-writes
-- number, or view_token; tail?: see `log`
local call = require 'storage/call'
local index = require 'missions/index'
local missions = require 'missions/records'

local args = call.args
return missions.view(missions.get(args.number or redis.call('HGET', index.VIEWS, args.view_token)))
