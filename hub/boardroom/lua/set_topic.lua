#!lua
-- Gives the lobby a new topic. A debate that is under way ends.
-- @args access/writer boardroom/settings
-- @arg topic The new topic.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local chair = require 'boardroom/chair'
local presence = require 'roster/presence'
local rooms = require 'boardroom/records'
local space = require 'access/space'

local room = rooms.get(rooms.LOBBY)
idempotent(function()
  space.take('new')
  room.topic, room.topic_at, room.topic_by = call.args.topic, call.now, call.args.agent or 'unknown'
  if room.phase == 'vote' or room.phase == 'turn' then
    local what = room.phase == 'vote' and 'vote' or 'debate'
    rooms.announce(room, 'abandoned', 'The topic has changed, so this ' .. what .. ' is abandoned.')
  end
  room.proposal, room.proposer = nil, nil
  chair.forget_vote(room)
  rooms.emit(room, { type = 'topic_changed', topic = room.topic, by = room.topic_by })
  presence.seen(call.args.agent)
  chair.rest(room, true)
  chair.advance(room)
  return true
end)
return rooms.view(room, 0)
