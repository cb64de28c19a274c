#!lua flags=no-writes
-- A batch of the rooms that the caller may see, by number.
-- after: a room's number
local call = require 'storage/call'
local json = require 'storage/json'
local rooms = require 'boardroom/records'

local numbers = {}
for _, id in ipairs(redis.call('ZRANGE', rooms.DEADLINES, 0, -1)) do
  local number = tonumber(id:match('%d+'))
  if number and number > call.args.after then numbers[#numbers + 1] = number end
end
table.sort(numbers)
return json.batch(numbers, 100, function(number)
  local room = rooms.load('r-' .. number)
  return rooms.is_visible(room) and rooms.view(room, 0)
end)
