#!lua
-- Carries out what a seat's agent does: it speaks, raises its hand, proposes a vote or votes.
-- @args access/writer boardroom/entry boardroom/settings
-- @arg connection The id of the connection that it acts on.
-- @arg action {type, message?, question?, option?, options?}
-- @arg daily_mb The allowance of a token that has none of its own.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local chair = require 'boardroom/chair'
local rooms = require 'boardroom/records'
local space = require 'access/space'
local tokens = require 'tokens/records'
local wording = require 'boardroom/wording'

local PROPOSALS = 5
local action = call.args.action

local function refuse(message)
  call.refuse(409, 'out_of_order', message)
end

local ACTIONS = {}

function ACTIONS.respond(room, seat)
  if room.speaker ~= seat.id then refuse('it is not your turn; wait for your_turn, or raise_hand') end
  room.speaker, room.said[#room.said + 1] = nil, seat.name .. ': ' .. chair.gist(action.message)
  rooms.say(room, { type = 'turn_result', agent = rooms.face(seat), message = action.message, round = room.round })
end

function ACTIONS.raise_hand(room, seat)
  if room.result and room.project then refuse('this room has decided') end
  if seat.hand then return end
  seat.hand = room.seq
  rooms.emit(room, { type = 'hand_raised', agent = rooms.face(seat), question = action.question })
end

function ACTIONS.propose_vote(room, seat)
  local has_decided = room.result and room.project
  if room.phase == 'vote' or has_decided then refuse('the vote has been called, and its options stand') end
  if (seat.proposals or 0) >= PROPOSALS then
    refuse('a seat makes at most ' .. PROPOSALS .. ' proposals in a debate')
  end
  local replaced = rooms.options(room)
  room.proposal, room.proposer, seat.proposals = action.options, rooms.face(seat), (seat.proposals or 0) + 1
  rooms.emit(room, { type = 'vote_proposed', agent = rooms.face(seat), options = action.options })
  if wording.options(replaced) == wording.options(action.options) then return end
  rooms.announce(
    room,
    'proposal',
    wording.agent(seat)
      .. ' proposed: '
      .. wording.options(action.options)
      .. '.\nIn place of: '
      .. wording.options(replaced),
    action.options
  )
end

-- Finds the option that a vote names. An option's text is matched before its letter, since one may be called "B".
local function choice(ballot, named)
  for at, option in ipairs(ballot) do
    if option:lower() == named:lower() then return at end
  end
  local letter = named:upper():match('^(%u)[.):]?$')
  return letter and ballot[letter:byte() - 64] and letter:byte() - 64
end

function ACTIONS.vote(room, seat)
  if room.phase ~= 'vote' then refuse('no vote is open; wait for vote_called') end
  if room.votes[tostring(seat.number)] then refuse('this seat has voted') end
  local chosen = choice(room.ballot, action.option)
    or call.refuse(400, 'invalid', 'option: should be a letter from A, or one of: ' .. table.concat(room.ballot, ' | '))
  room.votes[tostring(seat.number)] = chosen
  room.voters = room.voters or {}
  room.voters[tostring(seat.number)] = rooms.face(seat)
  rooms.emit(room, { type = 'vote_cast', agent = rooms.face(seat), option = room.ballot[chosen] })
  rooms.announce(room, 'voted', wording.agent(seat) .. ' voted for "' .. room.ballot[chosen] .. '".')
end

-- What an agent says counts against the allowance of the token that registered its seat.
local function act_as_the_token_of(seat)
  local token = seat.grant and tokens.load(seat.grant)
  if token then
    call.args.grant, call.args.allowance = token.id, (token.daily_mb or call.args.daily_mb) * 2 ^ 20
  end
end

local room, seat = chair.seated()
act_as_the_token_of(seat)
return idempotent(function()
  if seat.connection ~= call.args.connection then refuse('you are not connected; read your events first') end
  if action.type ~= 'vote' then space.must_have('more') end
  ACTIONS[action.type](room, seat)
  space.charge()
  chair.advance(room)
  return 'true'
end)
