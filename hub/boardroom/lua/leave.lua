#!lua
-- Notes that a seat's socket has closed. Its turn or vote stays open for a moment, since the agent may only be
-- reconnecting through another replica.
-- @args boardroom/entry boardroom/settings
-- @arg connection The id of the connection that has closed.
local call = require 'storage/call'
local chair = require 'boardroom/chair'
local rooms = require 'boardroom/records'

local room, seat = chair.seated()
if seat.connection ~= call.args.connection then return 'false' end
seat.connection, seat.expires = nil, call.now + call.args.rules.rejoin
rooms.emit(room, { type = 'agent_left', agent = rooms.face(seat) })
rooms.save(room)
return 'true'
