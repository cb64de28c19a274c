-- Closes a private room. Its transcript goes into the minutes, and a short record is kept that points to them.
local call = require 'storage/call'
local minutes = require 'boardroom/minutes'
local rooms = require 'boardroom/records'

local KEPT = {
  'id',
  'topic',
  'topic_at',
  'topic_by',
  'options',
  'rounds',
  'quorum',
  'project',
  'mission',
  'round',
  'seq',
  'ballot',
  'ballot_by',
  'votes',
  'voters',
  'result',
  'filed_in',
}
local UNDECIDED = {
  human = 'The boss closed the room before it decided.',
  system = 'The room was closed after it had waited a day for its quorum.',
}

-- by: "human", or "system" when its time is up
return function(room, by)
  local why = UNDECIDED[by]
  local is_unfiled = room.phase ~= 'finished' and rooms.history(room, 1)[1]
  if not room.result then rooms.announce(room, 'closed', why) end
  -- The room closes even if the brain refuses to store its minutes.
  local is_lost = is_unfiled and not minutes.file(room)
  if is_lost then
    minutes.note(room, (room.result and 'The room was closed.' or why) .. ' The brain could not take its minutes.')
  elseif not room.result then
    minutes.note(room, why .. (is_unfiled and ' Minutes: ' .. minutes.path(room) or ''))
  end
  minutes.announce('room.closed', room, by)

  local closed = { phase = 'closed', closed_at = call.now, closed_by = by, seats = {} }
  for _, name in ipairs(KEPT) do
    closed[name] = room[name]
  end
  redis.call('HSET', rooms.CLOSED, room.id, cjson.encode(closed))
  if room.mission then redis.call('ZADD', rooms.CLOSED_BY_MISSION, room.mission, room.id) end
  rooms.delete(room)
end
