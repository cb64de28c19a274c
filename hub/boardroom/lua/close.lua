#!lua flags=allow-oom
-- The boss closes a room.
-- @args access/writer boardroom/settings
-- @arg room Its id.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local close = require 'boardroom/closing'
local rooms = require 'boardroom/records'

return idempotent(function()
  local room = rooms.get(call.args.room)
  if not room.project then call.refuse(409, 'lobby', 'the lobby is never closed') end
  close(room, 'human')
  return 'true'
end)
