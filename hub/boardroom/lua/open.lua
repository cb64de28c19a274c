#!lua
-- Opens a private room.
-- @args access/writer boardroom/settings
-- @arg room {topic?, options?, rounds?, quorum}
-- @arg number? The number of its mission.
-- @arg project? A project's id, if it has no mission.
local call = require 'storage/call'
local counters = require 'storage/counters'
local idempotent = require 'storage/idempotent'
local text = require 'storage/text'
local chair = require 'boardroom/chair'
local minutes = require 'boardroom/minutes'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local projects = require 'projects/records'
local rooms = require 'boardroom/records'
local space = require 'access/space'

-- With the shared token an agent can use any number of names, so a limit for each name is not enough. The last rooms
-- are therefore kept for the boss.
local MOST, MOST_OF_AGENTS, MOST_OF_ONE = 1000, 900, 100
local BRIEF_BYTES = 8000
local args, given = call.args, call.args.room

local function must_be_within_the_limits(by)
  local open, own = rooms.openers(), 0
  for _, opener in ipairs(open) do
    own = own + (opener.by == by and 1 or 0)
  end
  local limit
  if #open >= MOST then
    limit = 'a hub holds at most ' .. MOST .. ' rooms'
  elseif by ~= 'human' and #open >= MOST_OF_AGENTS then
    limit = 'once a hub has ' .. MOST_OF_AGENTS .. ' rooms, only the boss opens more'
  elseif by ~= 'human' and own >= MOST_OF_ONE then
    limit = 'one agent has at most ' .. MOST_OF_ONE .. ' rooms open'
  end
  if limit then
    call.refuse(409, 'too_many', limit .. '; ask the boss to close one, or wait until one is cleaned up')
  end
end

return idempotent(function()
  local mission = args.number and missions.get(args.number)
  local project = mission and mission.project or projects.chosen_or_default(args.project).key
  must_be_within_the_limits(args.agent or 'unknown')
  space.take('new')

  local room = rooms.new('r-' .. counters.next('room'), given.topic or mission.title, args.agent or 'unknown')
  room.project, room.mission = project, mission and mission.number
  room.options, room.rounds, room.quorum = given.options, given.rounds, given.quorum
  if mission then room.brief = text.cut(cjson.decode(missions.field(mission, 'body')), BRIEF_BYTES) end
  chair.rest(room, true)
  presence.seen(args.agent)
  rooms.save(room)
  rooms.note_opener(room)
  minutes.announce('room.opened', room, room.topic_by)
  return rooms.view(room, 0), room.id
end, function(id)
  return rooms.view(rooms.get(id), 0)
end)
