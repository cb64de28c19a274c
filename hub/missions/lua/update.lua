#!lua
-- number; agent?; change: see missions/change
local call = require 'storage/call'
local actors = require 'missions/actors'
local answer = require 'missions/answer'
local apply = require 'missions/change'
local leases = require 'missions/leases'
local missions = require 'missions/records'

return answer(function()
  local mission = missions.get(call.args.number)
  leases.settle(mission)
  return mission, apply(mission, actors.on(mission), call.args.change)
end)
