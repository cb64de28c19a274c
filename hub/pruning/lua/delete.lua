#!lua flags=allow-oom
-- Deletes one closed mission for good.
-- @args access/writer missions/lending
-- @arg number The mission's number.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local deletion = require 'pruning/deletion'
local missions = require 'missions/records'

return idempotent(function()
  local mission = missions.get(call.args.number)
  local code, why = deletion.obstacle(mission)
  if code then call.refuse(409, code, why) end
  missions.emit('task.deleted', mission, { by = 'human', prev_status = mission.status })
  deletion.delete(mission)
  return 'true'
end)
