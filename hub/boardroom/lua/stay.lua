#!lua
-- Says that a seat's agent is there, for so long. Answers {view, seat: its id}.
-- @args boardroom/entry boardroom/settings
-- @arg connection An id for the connection.
-- @arg lasts For how long, in ms.
-- @arg arriving It takes over from any other connection.
-- @arg history How many lines of the transcript are wanted.
local call = require 'storage/call'
local json = require 'storage/json'
local chair = require 'boardroom/chair'
local rooms = require 'boardroom/records'

local args = call.args
local room, seat = chair.seated()

if seat.connection and seat.connection ~= args.connection and not args.arriving then
  call.refuse(409, 'replaced', 'this key has connected again elsewhere')
end
if seat.state == 'reserved' and room.phase == 'resting' then room.due = true end
if seat.connection ~= args.connection then
  rooms.emit(room, { type = 'agent_joined', agent = rooms.face(seat), connection = args.connection })
end
seat.state, seat.connection, seat.expires = 'present', args.connection, call.now + args.lasts

-- The view is from before the chair's next step, so the events of that step follow it.
local view = rooms.view(room, args.history)
chair.advance(room)
return json.object({ view = view, seat = cjson.encode(seat.id) })
