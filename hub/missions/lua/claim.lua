#!lua
-- Gives the caller a mission, under a lease.
-- @args access/writer missions/settings
-- @arg number? The mission to claim. With none, it is the best in the pool.
-- @arg lease_minutes? The lease's length.
-- @arg projects? The ids of the projects to choose among.
-- @arg waits The claim will wait for work, so an empty answer also says which announcements of work concern it.
-- @arg patient? If overdue deadlines may yet free a mission, refuse with `overdue` rather than say there is none.
local call = require 'storage/call'
local memory = require 'storage/memory'
local actors = require 'missions/actors'
local write_and_reply = require 'missions/reply'
local dependencies = require 'missions/dependencies'
local index = require 'missions/index'
local lease_rules = require 'missions/lease_rules'
local leases = require 'missions/leases'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'
local presence = require 'roster/presence'
local projects = require 'projects/records'
local queue = require 'missions/queue'
local roster = require 'roster/records'
local space = require 'access/space'

local EXPIRED_FIRST = 8
-- An empty claim updates the agent's `last_seen` at most this often. Otherwise every idle poll would write to disk.
local IDLE_SEEN_MS = 60000
local args = call.args

local function by_id()
  local mission = missions.visible(args.number) or call.refuse(409, 'not_found', 'not_found')
  leases.expire_if_overdue(mission)
  if mission.status ~= 'queued' then lease_rules.refuse_as_taken(mission) end
  return mission
end

local function takes_goals()
  return not args.strict or actors.named(args.agent).lead or false
end

-- The mission that a head of the queue (see `queue`) points to. If its record shows that it may not be handed out, this
-- corrects the index and returns nil.
local function checked(head)
  local number = queue.number_of(head)
  local is_readable, mission = pcall(missions.load, number)
  mission = is_readable and mission or nil
  if mission then dependencies.catch_up(mission) end
  if queue.bears_out(mission, head) then return mission end
  index.mend(queue.key(head.project, head.lane), number, mission)
  queue.refresh(head.project, head.lane)
  call.spend(missions.SAVE_BYTES)
end

local function from_the_pool()
  local among = args.projects and {} or args.wall
  for at, id in ipairs(args.projects or {}) do
    among[at] = projects.chosen(id).key
  end

  local has_overdue = leases.expire_overdue(EXPIRED_FIRST)
  local head, has_work
  repeat
    head, has_work = queue.next_for(args.agent, among, queue.has_goals() and takes_goals())
    local mission = head and checked(head)
    if mission then return mission end
  until not head or call.has_done_enough()
  if (has_overdue or head) and args.patient then call.refuse(409, 'overdue', 'overdue') end

  -- A claim that finds no work still shows that the agent is alive.
  if not (roster.has(args.agent) or memory.is_past('new')) then roster.join(args.agent) end
  presence.seen(args.agent, math.min(IDLE_SEEN_MS, args.silence / 4))
  local reason = has_work and 'all_busy' or 'queue_empty'
  local reserved = args.waits and redis.call('ZRANGE', queue.heads_key(args.agent), 0, 999)
  call.refuse(
    409,
    reason,
    reason,
    { interest = reserved and { among = among, reserved = reserved, goals = takes_goals() } or nil }
  )
end

return write_and_reply(function()
  local mission = args.number and by_id() or from_the_pool()
  space.take('more')
  -- A claim that waits is undone if its caller has hung up, so only such a claim saves what is needed for that.
  local before = args.waits and move.before_claim(mission) or nil
  local minutes = move.claim(mission, 'claimed', args.agent, args.lease_minutes)
  mission.before_claim = before
  log.append(mission.number, args.agent, 'claimed (lease ' .. minutes .. 'm)', { from = 'queued', to = 'claimed' })
  presence.seen(args.agent)
  missions.save(mission)
  missions.emit('task.claimed', mission, { by = args.agent, prev_status = 'queued' })
  return mission, { lease_id = move.lease_id(mission) }
end)
