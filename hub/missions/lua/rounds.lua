-- Tracks the question and the answer of a mission's current round, which is one pass through an agent's hands. Also
-- counts how often agents have put it back in the queue without the boss taking part.
local call = require 'storage/call'
local move = require 'missions/move'
local statuses = require 'missions/statuses'

local rounds = {}

local PARKED_BY_THE_HUB = { approval = true, dependency = true, poisoned = true, rounds = true }
local ASKED_BY_AN_AGENT = { question = true, hand_over = true }

-- Updates the count of rounds, before the status changes. Returns whether an agent is putting it back in the queue.
function rounds.count(mission, actor, to)
  if to == mission.status then return false end
  if actor.boss or mission.blocked_for == 'rounds' then mission.rounds = nil end
  if actor.boss or to ~= 'queued' or PARKED_BY_THE_HUB[mission.blocked_for] then return false end
  mission.rounds = (mission.rounds or 0) + 1
  return true
end

-- Whether the change sends the mission back from a review. Call it before the status changes.
function rounds.fails_review(mission, actor, to)
  return statuses.is_up_for_review(mission) and to == 'queued' and actor.name ~= mission.holder
end

-- Whether the change puts back a blocked mission that asked nothing.
function rounds.is_released(mission, to)
  return mission.status == 'blocked' and to == 'queued' and not ASKED_BY_AN_AGENT[mission.blocked_for]
end

-- `line` is the position of the note that sent it back, if there is one.
function rounds.note_send_back(mission, actor, line)
  mission.send_backs = (mission.send_backs or 0) + 1
  if actor.boss and line then mission.boss_note = line end
end

function rounds.park_after_too_many(mission)
  if mission.status == 'queued' and mission.rounds >= call.args.most_rounds then
    move.park(
      mission,
      'rounds',
      'agents have put it back in the queue ' .. mission.rounds .. ' times, so it waits for the boss'
    )
  end
end

-- Whether a change that repeats `blocked` or `review`, with a note, replaces the question or the reviewer's note.
local function asks_again(mission, actor, change)
  if not (change.note and change.status and statuses[change.status].parked) then return false end
  if actor.boss then return mission.status == 'blocked' end
  local is_holder = actor.name ~= nil and actor.name == mission.holder
  if mission.status == 'review' then return actor.judge or (is_holder and mission.gate == 'critic') end
  return ASKED_BY_AN_AGENT[mission.blocked_for] and (is_holder or actor.judge or not call.args.strict)
end

local function why_blocked(actor, note)
  return actor.boss and 'stopped' or statuses.is_hand_over(note) and 'hand_over' or 'question'
end

-- Records which log lines are the mission's question and answer, after the status has changed. `line` is the position
-- of the change's log line. Returns whether the change asks for an answer or a review.
function rounds.note_what_was_said(mission, actor, change, event, line)
  local parks = event == 'task.review' or event == 'task.blocked'
  if parks or asks_again(mission, actor, change) then
    if change.note then mission.ask = line end
    if mission.blocked_for == 'poisoned' then mission.expiries = nil end
    if mission.status == 'blocked' and mission.blocked_for ~= 'approval' then
      mission.blocked_for = why_blocked(actor, change.note)
    end
    if not parks then mission.revision = mission.revision + 1 end
    mission.answer = nil
    return true
  end

  -- An answer written before this note would follow it in the log and seem to answer it, so make that answer stale.
  local adds_to_the_question = change.note and ASKED_BY_AN_AGENT[mission.blocked_for] and actor.name == mission.holder
  if adds_to_the_question then mission.revision = mission.revision + 1 end

  local sends_back = event == 'task.requeued' and actor.name ~= mission.holder
  local is_the_answer = change.note
    and not change.is_routine
    and (sends_back or (actor.boss and change.status == 'queued'))
  if is_the_answer then mission.answer = line end
  if mission.status == 'review' or statuses[mission.status].closed then mission.answer = nil end
  return false
end

return rounds
