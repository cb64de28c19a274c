#!lua
-- Reserves a seat. Answers the room, the seat's id, and the nonce from which the seat's key is derived.
-- @args access/writer boardroom/entry boardroom/settings
-- @arg seat {name, role?, emoji?, persona?, key}
-- @arg nonce What the seat's key is derived from.
local call = require 'storage/call'
local json = require 'storage/json'
local idempotent = require 'storage/idempotent'
local chair = require 'boardroom/chair'
local presence = require 'roster/presence'
local rooms = require 'boardroom/records'

local args, seat = call.args, call.args.seat

local function reply(memo, room)
  return json.object({ view = rooms.view(room or rooms.get(args.room), 0), memo = cjson.encode(memo) })
end

return idempotent(function()
  local room = chair.advance(rooms.get(args.room)) or rooms.get(args.room)
  if room.result and room.project then call.refuse(409, 'finished', 'this room has decided') end
  for number = rooms.SEATS, 1, -1 do
    local taken = room.seats[tostring(number)]
    if not taken then
      seat.number = number
    elseif room.project and taken.name == seat.name then
      call.refuse(409, 'seated', seat.name .. ' has a seat in this room; connect with its key, or wait until it lapses')
    end
  end
  if not seat.number then
    call.refuse(409, 'room_full', 'all ' .. rooms.SEATS .. ' seats are taken; try again later')
  end

  seat.id, seat.grant = 'a-' .. call.secret('seat'):sub(1, 12), args.grant
  seat.state, seat.expires = 'reserved', call.now + args.rules.grace
  room.seats[tostring(seat.number)] = seat
  if not args.anonymous then presence.seen(args.agent) end
  rooms.save(room)
  rooms.nudge(room)
  local memo = { id = seat.id, nonce = args.nonce }
  return reply(memo, room), memo
end, reply)
