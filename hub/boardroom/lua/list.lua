#!lua flags=no-writes
-- A batch of the rooms that the caller may see, by number: the open ones, or all that one mission has had.
-- @args access/reader
-- @arg after A room's number.
-- @arg mission? A mission's number.
local call = require 'storage/call'
local json = require 'storage/json'
local rooms = require 'boardroom/records'

local mission = call.args.mission
local numbers = {}

local function add(ids)
  for _, id in ipairs(ids) do
    local number = tonumber(id:match('%d+'))
    if number and number > call.args.after then numbers[#numbers + 1] = number end
  end
end

add(redis.call('ZRANGE', rooms.DEADLINES, 0, -1))
if mission then add(redis.call('ZRANGE', rooms.CLOSED_BY_MISSION, mission, mission, 'BYSCORE')) end
table.sort(numbers)
return json.batch(numbers, 100, function(number)
  local room = rooms.load('r-' .. number) or rooms.load_closed('r-' .. number)
  local is_wanted = not mission or room.mission == mission
  return is_wanted and rooms.is_visible(room) and rooms.view(room, 0)
end)
