#!lua flags=allow-oom
-- number
local call = require 'storage/call'
local once = require 'storage/once'
local deletion = require 'pruning/deletion'
local missions = require 'missions/records'

return once(function()
  local mission = missions.get(call.args.number)
  local code, why = deletion.obstacle(mission)
  if code then call.refuse(409, code, why) end
  missions.emit('task.deleted', mission, {by = 'human', prev_status = mission.status})
  deletion.delete(mission)
  return 'true'
end)
