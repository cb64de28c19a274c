local exam = require 'storage/inspection'
local rooms = require 'boardroom/records'

local checks = {}
local expect = exam.expect

local function has_room(id)
  expect(redis.call('EXISTS', (rooms.keys(id))) == 1, id .. ' has no record')
end

function checks.room(id)
  local room = rooms.load(id)
  local due = exam.score(rooms.DEADLINES, id)
  expect(due and due <= (room.deadline or due), 'would miss its deadline')
  expect((room.phase == 'turn') == (room.speaker ~= nil), 'has the wrong speaker for ' .. room.phase)
  expect(not room.project or rooms.project(room), 'has no project')
  expect(not room.project or redis.call('HEXISTS', rooms.OPENERS, id) == 1, 'is not listed under who opened it')
end

function checks.rooms()
  exam.each_member(has_room)
end

checks['room-openers'] = function()
  exam.each_field(has_room)
end

checks['closed-rooms'] = function()
  exam.each_field(function(id, text)
    local room = cjson.decode(text)
    expect(redis.call('EXISTS', (rooms.keys(id))) == 0, id .. ' is also open')
    expect(exam.score(rooms.CLOSED_BY_MISSION, id) == room.mission, id .. ' is not listed under its mission')
  end)
end

checks['closed-rooms-by-mission'] = function()
  exam.each_member(function(id) expect(rooms.load_closed(id), id .. ' has no record') end)
end

checks['room-events'], checks['room-history'] = has_room, has_room

return checks
