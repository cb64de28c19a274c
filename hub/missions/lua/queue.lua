-- The queue, kept so that a claim reads one entry however many missions and projects there are.
-- A lane is '' for the pool, '*' for the goals, or the name of an agent for the missions reserved for it.
--   queue:<project>:<lane>  the claimable missions, scored by rank
--   heads:<lane>            the projects with something in that lane, scored by their best rank
--   ready, ready-goals      the heads of the pool, and of the goals, whose project has a free slot
--   slots:<project>         the missions that use the project's capacity
local call = require 'storage/call'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'

local queue = { POOL = '', GOALS = '*' }
queue.READY = { [queue.POOL] = call.prefix .. 'ready', [queue.GOALS] = call.prefix .. 'ready-goals' }

local NUMBERS = 2 ^ 40

function queue.key(project, lane)
  return string.format('%squeue:%d:', call.prefix, project) .. lane
end

function queue.heads_key(lane)
  return call.prefix .. 'heads:' .. lane
end

function queue.slots_key(project)
  return string.format('%sslots:%d', call.prefix, project)
end

-- Priority, then age, in one number that a double holds exactly.
function queue.rank(mission)
  return (mission.priority + 1000) * NUMBERS + mission.number
end

-- The lane that a mission waits in, or nil if no pool claim may get it.
function queue.lane(mission)
  if mission.status ~= 'queued' or statuses.is_waiting(mission) then return nil end
  if statuses.kept_for(mission) then return mission.reserved_for end
  if statuses.is_proposal(mission) then return nil end
  return statuses.is_goal(mission) and queue.GOALS or queue.POOL
end

function queue.slots_used(project)
  return redis.call('ZCARD', queue.slots_key(project))
end

function queue.has_room(project)
  -- Only a damaged index names a project that does not exist.
  local record = projects.load(project)
  return record ~= nil and queue.slots_used(project) < record.capacity
end

function queue.best(key)
  return tonumber(redis.call('ZRANGE', key, '0', '0', 'WITHSCORES')[2])
end

local function place(key, project, rank)
  if rank then
    redis.call('ZADD', key, string.format('%d', rank), project)
  else
    redis.call('ZREM', key, project)
  end
end

-- To be called after any change to a project's lane, slots or capacity.
function queue.refresh(project, lane)
  project, lane = string.format('%d', project), lane or queue.POOL
  local best = queue.best(queue.key(project, lane))
  place(queue.heads_key(lane), project, best)
  local has_room = queue.has_room(project)
  if queue.READY[lane] then place(queue.READY[lane], project, has_room and best) end

  -- Tells waiting claims about a project with a free slot, and whose work waits there: `=` for the pool, or `@` and the
  -- name of another lane.
  if has_room or (best and not queue.READY[lane]) then
    local whose = not best and '' or lane == queue.POOL and '=' or '@' .. lane
    redis.call('PUBLISH', call.prefix .. 'work', project .. ' ' .. whose)
  end
  -- The pool is refreshed whenever the slots or the capacity change, and goals need a free slot too.
  if lane == queue.POOL and redis.call('ZSCORE', queue.heads_key(queue.GOALS), project) then
    queue.refresh(project, queue.GOALS)
  end
end

function queue.has_goals()
  return redis.call('EXISTS', queue.heads_key(queue.GOALS)) == 1
end

-- A head is {rank, project, lane}: what an index says is the best mission of one lane of one project.
local function better(one, other)
  return other and not (one and one.rank <= other.rank) and other or one
end

local function best_ready(lane)
  local project, rank = unpack(redis.call('ZRANGE', queue.READY[lane], '0', '0', 'WITHSCORES'))
  return project and { rank = tonumber(rank), project = tonumber(project), lane = lane }
end

local function best_reserved(agent, to_beat)
  local offset = 0
  repeat
    local heads = redis.call('ZRANGE', queue.heads_key(agent), offset, offset + 31, 'WITHSCORES')
    for at = 1, #heads, 2 do
      local project, rank = tonumber(heads[at]), tonumber(heads[at + 1])
      if to_beat and rank > to_beat.rank then return nil end
      if queue.has_room(project) then return { rank = rank, project = project, lane = agent } end
    end
    offset = offset + 32
  until #heads < 64
end

-- Returns the head that this agent's pool claim gets, or nil, and whether any work waits for it, free slot or not.
-- `among` optionally lists the keys of the projects to choose from. `with_goals` says that there are goals, and that
-- the agent may take one.
function queue.next_for(agent, among, with_goals)
  local head, has_work
  if among then
    for _, project in ipairs(among) do
      for _, lane in ipairs({ queue.POOL, agent, with_goals and queue.GOALS or nil }) do
        local rank = tonumber(redis.call('ZSCORE', queue.heads_key(lane), project))
        has_work = has_work or rank
        local is_best = rank and (not head or rank < head.rank)
        if is_best and queue.has_room(project) then head = { rank = rank, project = project, lane = lane } end
      end
    end
  else
    head = better(best_ready(queue.POOL), with_goals and best_ready(queue.GOALS))
    head = best_reserved(agent, head) or head
    has_work = head or with_goals or redis.call('EXISTS', queue.heads_key(queue.POOL), queue.heads_key(agent)) > 0
  end
  return head, has_work
end

function queue.number_of(head)
  return head.rank % NUMBERS
end

-- Whether a mission's record, which may be missing, agrees with the head that pointed to it.
function queue.bears_out(mission, head)
  local is_in_the_lane = mission and mission.project == head.project and queue.lane(mission) == head.lane
  return is_in_the_lane and queue.rank(mission) == head.rank
end

return queue
