#!lua flags=allow-oom
-- number; agent?; change: see missions/change; retry?: the number of a failed dependency to reopen instead
local call = require 'storage/call'
local actors = require 'missions/actors'
local answer = require 'missions/answer'
local changes = require 'missions/change'
local leases = require 'missions/leases'
local missions = require 'missions/records'

local args = call.args

return answer(function()
  local mission = missions.get(args.number)
  leases.settle(mission)
  local actor = actors.on(mission)
  if args.retry then return changes.retry_dependency(mission, actor, args.retry, args.change), {prev_status = mission.status} end
  return mission, changes.make(mission, actor, args.change)
end)
