#!lua
-- Marks a seat's agent as present for the next `lasts` ms. Answers {view, seat: its id}.
-- @args boardroom/entry boardroom/settings
-- @arg connection An id for the connection.
-- @arg lasts For how long, in ms.
-- @arg arriving This connection is new, and takes over from any other.
-- @arg history How many lines of the transcript are wanted.
local call = require 'storage/call'
local json = require 'storage/json'
local chair = require 'boardroom/chair'
local rooms = require 'boardroom/records'

local args = call.args
local room, seat = chair.seated()

local is_replaced = seat.connection and seat.connection ~= args.connection and not args.arriving
if is_replaced then call.refuse(409, 'replaced', 'this key has connected again elsewhere') end
if seat.state == 'reserved' and room.phase == 'resting' then room.due = true end
if seat.connection ~= args.connection then
  rooms.emit(room, { type = 'agent_joined', agent = rooms.face(seat), connection = args.connection })
end
seat.state, seat.connection, seat.expires = 'present', args.connection, call.now + args.lasts

-- The view is taken before the chair's next step, so the client gets that step's events after the view.
local view = rooms.view(room, args.history)
chair.advance(room)
return json.object({ view = view, seat = cjson.encode(seat.id) })
