#!lua flags=allow-oom
-- room
local call = require 'storage/call'
local once = require 'storage/once'
local rooms = require 'boardroom/records'

return once(function()
  local room = rooms.get(call.args.room)
  if not room.project then call.refuse(409, 'lobby', 'the lobby is never closed') end
  rooms.delete(room)
  return 'true'
end)
