#!lua
-- Opens a private room.
-- agent?; room: {topic?, options?, rounds?, quorum}; number?: of its mission; project?: an id, if it has no mission
local call = require 'storage/call'
local counters = require 'storage/counters'
local once = require 'storage/once'
local text = require 'storage/text'
local chair = require 'boardroom/chair'
local minutes = require 'boardroom/minutes'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local projects = require 'projects/records'
local rooms = require 'boardroom/records'

local MOST = 1000
local BRIEF_BYTES = 8000
local args, given = call.args, call.args.room

return once(function()
  local mission = args.number and missions.get(args.number)
  local project = mission and mission.project or projects.chosen_or_default(args.project).key
  if redis.call('ZCARD', rooms.DEADLINES) > MOST then
    call.refuse(409, 'too_many', 'a hub holds at most ' .. MOST .. ' rooms; close one, or wait until one is cleaned up')
  end

  local room = rooms.new('r-' .. counters.next('room'), given.topic or mission.title, args.agent or 'unknown')
  room.project, room.mission = project, mission and mission.number
  room.options, room.rounds, room.quorum = given.options, given.rounds, given.quorum
  if mission then
    room.brief = text.cut(cjson.decode(missions.part(mission, 'body')), BRIEF_BYTES)
  end
  chair.rest(room, true)
  presence.seen(args.agent)
  rooms.save(room)
  minutes.announce('room.opened', room, room.topic_by)
  return rooms.view(room, 0), room.id
end, function(id)
  return rooms.view(rooms.get(id), 0)
end)
