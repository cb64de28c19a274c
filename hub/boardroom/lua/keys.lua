-- The boardroom's keys, and how each is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'
local rooms = require 'boardroom/records'

local expect = inspection.expect

local function has_room(id, repair)
  expect(redis.call('EXISTS', (rooms.keys(id))) == 1, id .. ' has no record', repair)
end

-- Lists one key of every room, for the export. `position` picks that key among those that `rooms.keys` returns.
local function for_each_room(position)
  return function(add)
    for _, id in ipairs(redis.call('ZRANGE', rooms.DEADLINES, 0, -1)) do
      add((select(position, rooms.keys(id))))
    end
  end
end

local function check_room(id)
  if id ~= rooms.LOBBY then inspection.is_counted('room', id:match('%d+'), id) end
  local room = rooms.load(id)
  local due = inspection.score(rooms.DEADLINES, id)
  expect(
    due and due <= (room.deadline or due),
    'would miss its deadline',
    inspection.command('ZADD', rooms.DEADLINES, 0, id)
  )
  expect((room.phase == 'turn') == (room.speaker ~= nil), 'has the wrong speaker for ' .. room.phase)
  expect(not room.project or rooms.project(room), 'has no project')
  expect(
    not room.project or redis.call('HEXISTS', rooms.OPENERS, id) == 1,
    'is not listed under who opened it',
    function()
      rooms.note_opener(room)
    end
  )
end

local function check_rooms()
  inspection.each_member(function(id)
    has_room(id, inspection.drop_member(id))
  end)
end

local function check_room_openers()
  inspection.each_field(function(id)
    has_room(id, inspection.drop_field(id))
  end)
end

local function check_closed_rooms()
  inspection.each_field(function(id, text)
    inspection.is_counted('room', id:match('%d+'), id)
    local room = cjson.decode(text)
    expect(redis.call('EXISTS', (rooms.keys(id))) == 0, id .. ' is also open')
    expect(
      inspection.score(rooms.CLOSED_BY_MISSION, id) == room.mission,
      id .. ' is not listed under its mission',
      room.mission and inspection.command('ZADD', rooms.CLOSED_BY_MISSION, room.mission, id)
    )
  end)
end

local function check_closed_rooms_by_mission()
  inspection.each_member(function(id)
    expect(rooms.load_closed(id), id .. ' has no record', inspection.drop_member(id))
  end)
end

return {
  room = { export = 'copy', check = check_room, keys = for_each_room(1) },
  ['room-events'] = { export = 'copy', check = has_room, keys = for_each_room(2) },
  ['room-history'] = { export = 'copy', check = has_room, keys = for_each_room(3) },
  rooms = { export = 'copy', index = 'zset', check = check_rooms },
  ['room-openers'] = { export = 'copy', index = 'hash', check = check_room_openers },
  ['closed-rooms'] = { export = 'copy', check = check_closed_rooms },
  ['closed-rooms-by-mission'] = { export = 'copy', index = 'zset', check = check_closed_rooms_by_mission },
}
