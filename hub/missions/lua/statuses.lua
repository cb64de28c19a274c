-- What each status means. `rules` says who may move a mission; `move` does it.
local statuses = {
  --             is held         awaits a decision  is over         what arriving here emits
  queued      = {                                                   event = 'task.requeued'},
  claimed     = {leased = true,                                     event = 'task.updated'},
  in_progress = {leased = true,                                     event = 'task.updated'},
  blocked     = {                parked = true,                     event = 'task.blocked'},
  review      = {                parked = true,                     event = 'task.review'},
  done        = {                                   closed = true,  event = 'task.done'},
  failed      = {                                   closed = true,  event = 'task.failed'},
  discarded   = {                                   closed = true,  event = 'task.updated'},
}

statuses.OPEN = {'queued', 'claimed', 'in_progress', 'blocked', 'review'}
statuses.CLOSED = {'done', 'failed', 'discarded'}
statuses.ALL = {'queued', 'claimed', 'in_progress', 'blocked', 'review', 'done', 'failed', 'discarded'}
statuses.GATES = {'boss', 'critic'}

-- A queued mission that waits for another, or for its time. It is indexed apart, under the status `waiting`.
function statuses.is_waiting(mission)
  return mission.status == 'queued' and (mission.waiting_on or mission.delayed) and true or false
end

function statuses.is_in_boss_review(mission)
  return mission.status == 'review' and mission.gate == 'boss'
end

function statuses.is_up_for_review(mission)
  return mission.status == 'review' or mission.blocked_for == 'hand_over'
end

-- The agent that it is reserved for, unless that has lapsed.
function statuses.kept_for(mission)
  return not mission.lapsed and mission.reserved_for or nil
end

function statuses.needs_boss(mission)
  return mission.status == 'blocked' or statuses.is_in_boss_review(mission) or mission.stranded ~= nil
end

-- A finished mission with items that nobody accepted or rejected.
function statuses.has_items_left(mission)
  return mission.undecided ~= nil and (mission.status == 'done' or mission.status == 'failed')
end

function statuses.is_goal(mission)
  return mission.title:find('^[Gg][Oo][Aa][Ll]:') ~= nil
end

function statuses.is_proposal(mission)
  return mission.title:sub(1, 16):lower() == 'propose project:'
end

-- Whether the note of a blocked mission asks for a review, and not for an answer.
function statuses.is_hand_over(note)
  local awaited = (note or ''):sub(1, 200):lower():match('^%s*waiting on:?%s*(.*)') or ''
  return (awaited:find('^review') or awaited:find('^boss approval')) ~= nil
end

-- The names under which the missions of a status are indexed. `ready` picks one of the two for queued.
function statuses.indexed(status, ready)
  if status ~= 'queued' or ready then return {status} end
  return ready == false and {'waiting'} or {'queued', 'waiting'}
end

return statuses
