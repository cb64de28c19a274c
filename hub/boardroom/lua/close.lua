#!lua flags=allow-oom
-- room
local call = require 'storage/call'
local once = require 'storage/once'
local close = require 'boardroom/closing'
local rooms = require 'boardroom/records'

return once(function()
  local room = rooms.get(call.args.room)
  if not room.project then call.refuse(409, 'lobby', 'the lobby is never closed') end
  close(room, 'human')
  return 'true'
end)
