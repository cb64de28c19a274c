#!lua flags=no-writes
-- Answers a room with the last lines of its transcript, or else the room's events after a given number.
-- @args boardroom/entry
-- @arg history? How many lines of the transcript are wanted.
-- @arg after? The number of an event, to get those after it instead.
-- @arg or_closed? Also find a room that has been closed.
local call = require 'storage/call'
local json = require 'storage/json'
local rooms = require 'boardroom/records'

local args = call.args
local room = args.key and rooms.load(args.room) or not args.key and rooms.get(args.room, args.or_closed)
if args.key then rooms.seat_of_key(room) end
if not args.after then return rooms.view(room, args.history) end

local texts = {}
for at, entry in ipairs(redis.call('XRANGE', (select(2, rooms.keys(room.id))), args.after + 1, '+')) do
  texts[at] = entry[2][2]
end
if #texts ~= room.seq - args.after then
  call.refuse(410, 'cursor_lost', 'the events after that one are no longer kept; connect again')
end
return json.array(texts)
