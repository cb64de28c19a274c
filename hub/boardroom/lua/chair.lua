-- The chair moves a room through its phases. Each phase has a test for its end, and a step that follows.
--
--   resting ─ a debate is due, and a quorum sits ─► gathering ─► turn ⟲ ─ after the last round ─► vote
--      ▲──────────── the lobby ──────────────────────────────────────────────────────────────────┤
--    (closed) ◄─ finished ◄─ filing ◄─ a private room ───────────────────────────────────────────┘
--
-- Any call on a room advances it, and so does the sweeper when a deadline passes.
local call = require 'storage/call'
local close = require 'boardroom/closing'
local minutes = require 'boardroom/minutes'
local rooms = require 'boardroom/records'
local wording = require 'boardroom/wording'
local cut = (require 'storage/text').cut

local chair = {}
local rules = call.args.rules

local GIST_BYTES = 200
local UNUSED_MS = 24 * 3600 * 1000
local REFILE_MS = 2000

local announce = rooms.announce

local function enter(room, phase, lasts)
  room.phase, room.deadline, room.speaker = phase, lasts and call.now + lasts, nil
end

local function is_late(room)
  return room.deadline and room.deadline <= call.now
end

function chair.rest(room, due)
  enter(room, 'resting', room.project and UNUSED_MS)
  room.due = due or nil
end

function chair.speaker(room)
  for _, seat in ipairs(rooms.seats(room, 'present')) do
    if seat.id == room.speaker then return seat end
  end
end

-- The first sentence, or as much of it as fits.
function chair.gist(message)
  local text = message:gsub('[ \t\r\n]+', ' ')
  return cut(text:match('^(.-[.!?]) ') or text, GIST_BYTES)
end

-- Agents with a raised hand speak first, in the order they raised it. Each seat speaks once a round, so all get a turn.
local function next_speaker(room)
  local chosen
  for _, seat in ipairs(rooms.seats(room, 'present')) do
    local is_earlier = not chosen or (seat.hand or math.huge) < (chosen.hand or math.huge)
    if is_earlier and not room.spoken[tostring(seat.number)] then chosen = seat end
  end
  return chosen
end

function chair.forget_vote(room)
  room.ballot, room.ballot_by, room.votes, room.voters, room.result = nil, nil, {}, nil, nil
end

local function gather(room)
  chair.forget_vote(room)
  enter(room, 'gathering', rules.gather)
end

local function call_vote(room)
  enter(room, 'vote', rules.vote)
  room.ballot, room.ballot_by, room.votes, room.voters = rooms.options(room), room.proposer, {}, {}
  room.proposal, room.proposer = nil, nil
  for _, seat in ipairs(rooms.seats(room, 'present')) do
    room.voters[tostring(seat.number)] = rooms.face(seat)
  end
  announce(room, 'vote', 'The vote is open: ' .. wording.options(room.ballot))
  rooms.emit(room, { type = 'vote_called', options = room.ballot, timeout_ms = rules.vote })
end

local function give_turn(room)
  if not rooms.seats(room, 'present')[1] then
    announce(room, 'adjourned', 'Everyone has left. The debate begins again when someone sits down.')
    return chair.rest(room, true)
  end
  if not next_speaker(room) then
    local said = room.said[1] and table.concat(room.said, ' · ') or 'nobody spoke.'
    announce(room, 'summary', 'Round ' .. room.round .. ': ' .. said)
    if room.round >= (room.rounds or rules.rounds) then return call_vote(room) end
    room.round, room.spoken, room.said = room.round + 1, {}, {}
  end
  local seat = next_speaker(room)
  enter(room, 'turn', rules.turn)
  room.turn, room.speaker, room.speaker_name = room.turn + 1, seat.id, seat.name
  room.spoken[tostring(seat.number)], seat.hand = true, nil
  rooms.emit(
    room,
    { type = 'turn_started', agent = rooms.face(seat), round = room.round, turn = room.turn, timeout_ms = rules.turn }
  )
end

local function begin(room)
  room.due, room.round, room.spoken, room.said = nil, 1, {}, {}
  chair.forget_vote(room)
  for _, seat in pairs(room.seats) do
    seat.proposals = nil
  end
  announce(room, 'topic', 'The topic is: ' .. room.topic, rooms.options(room))
  give_turn(room)
end

local function end_turn(room)
  if room.speaker then
    announce(room, 'skip', room.speaker_name .. (chair.speaker(room) and ' ran out of time.' or ' has left.'))
  end
  give_turn(room)
end

local function all_have_voted(room)
  for _, seat in ipairs(rooms.seats(room, 'present')) do
    if not room.votes[tostring(seat.number)] then return false end
  end
  return true
end

local function name_the_silent(room)
  local silent = {}
  for number = 1, rooms.SEATS do
    local voter = room.voters and room.voters[tostring(number)]
    if voter and not room.votes[tostring(number)] then silent[#silent + 1] = wording.agent(voter) end
  end
  if silent[1] then announce(room, 'not_voted', table.concat(silent, ', ') .. ' did not vote.') end
end

-- The option with the most votes; nil if there is a tie, or no vote at all.
local function winner_of(options, counts)
  local most, winner = 0, nil
  for at, option in ipairs(options) do
    if counts[at] > most then
      most, winner = counts[at], option
    elseif counts[at] == most then
      winner = nil
    end
  end
  return winner
end

local function count_votes(room)
  name_the_silent(room)
  local counts = {}
  for at in ipairs(room.ballot) do
    counts[at] = 0
  end
  for _, choice in pairs(room.votes) do
    counts[choice] = counts[choice] + 1
  end
  room.result = { options = room.ballot, counts = counts, winner = winner_of(room.ballot, counts) }
  rooms.emit(room, { type = 'vote_result', result = room.result })
  announce(room, 'result', wording.result(room.result))
  if not room.project then return chair.rest(room, false) end
  minutes.report(room)
  enter(room, 'filing', 0)
end

local function file_minutes(room)
  if minutes.file(room) then
    enter(room, 'finished', rules.keep)
  else
    enter(room, 'filing', REFILE_MS)
  end
end

local function has_quorum(room)
  return #rooms.seats(room, 'present') >= room.quorum
end

local PHASES = {
  resting = {
    is_over = function(room)
      return room.due and has_quorum(room)
    end,
    step = gather,
  },
  gathering = {
    is_over = is_late,
    step = function(room)
      if has_quorum(room) then
        begin(room)
      else
        chair.rest(room, true)
      end
    end,
  },
  turn = {
    is_over = function(room)
      return is_late(room) or not chair.speaker(room)
    end,
    step = end_turn,
  },
  vote = {
    is_over = function(room)
      return is_late(room) or all_have_voted(room)
    end,
    step = count_votes,
  },
  filing = { is_over = is_late, step = file_minutes },
  finished = {
    is_over = function()
      return false
    end,
  },
}

local function lapse_seats(room)
  for _, seat in ipairs(rooms.seats(room)) do
    local is_revoked = rooms.is_revoked(seat)
    if seat.state == 'present' and (seat.expires <= call.now or is_revoked) then
      if seat.connection then rooms.emit(room, { type = 'agent_left', agent = rooms.face(seat) }) end
      seat.state, seat.connection, seat.hand, seat.expires = 'away', nil, nil, seat.expires + rules.grace
    end
    if seat.expires <= call.now or is_revoked then room.seats[tostring(seat.number)] = nil end
  end
end

-- Takes every step that is due, and saves the room. Returns the room, or nil if its time was up and it has been closed.
function chair.advance(room)
  local seq, phase, seated = room.seq, room.phase, #rooms.seats(room)
  lapse_seats(room)
  while PHASES[room.phase].is_over(room) do
    PHASES[room.phase].step(room)
  end
  -- Only a private room that has finished, or that nobody came to, is still past its deadline here.
  if is_late(room) then
    close(room, 'system')
    return nil
  end
  local has_changed = room.phase ~= phase or #rooms.seats(room) ~= seated
  if has_changed and room.seq == seq then rooms.nudge(room) end
  rooms.save(room)
  return room
end

-- Advances the room that the call names. Returns it, and the seat that the caller's key belongs to.
function chair.seated()
  local room = rooms.load(call.args.room)
  rooms.seat_of_key(room)
  room = chair.advance(room)
  return room, rooms.seat_of_key(room)
end

return chair
