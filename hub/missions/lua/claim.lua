#!lua
-- agent; number?: the mission to claim, else the best that the pool has; lease_minutes?
-- projects?: the ids to choose among; waits?: an empty answer also says which announcements of work concern the caller
-- patient?: refuse with `unsettled` rather than answer "nothing" while deadlines are still overdue
local call = require 'storage/call'
local actors = require 'missions/actors'
local answer = require 'missions/answer'
local lease_rules = require 'missions/lease_rules'
local leases = require 'missions/leases'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'
local presence = require 'roster/presence'
local projects = require 'projects/records'
local queue = require 'missions/queue'
local roster = require 'roster/records'

local SETTLE = 8
-- An idle fleet that polls would otherwise write to the disk with every empty claim.
local IDLE_SEEN_MS = 60000
local args = call.args

local function by_id()
  local mission = missions.find(args.number) or call.refuse(409, 'not_found', 'not_found')
  leases.settle(mission)
  if mission.status ~= 'queued' then lease_rules.refuse_as_taken(mission) end
  return mission
end

local function takes_goals()
  return not args.strict or actors.named(args.agent).lead or false
end

local function from_the_pool()
  local among = args.projects and {} or args.wall
  for at, id in ipairs(args.projects or {}) do among[at] = projects.chosen(id).key end

  local unsettled = leases.settle_due(SETTLE)
  local number, has_work = queue.next_for(args.agent, among, queue.has_goals() and takes_goals())
  if number then return missions.load(number) end
  if unsettled and args.patient then call.refuse(409, 'unsettled', 'unsettled') end

  -- An empty answer is no fault of the caller's, so it still counts as a sign of life.
  roster.join(args.agent)
  presence.seen(args.agent, math.min(IDLE_SEEN_MS, args.silence / 4))
  local reason = has_work and 'all_busy' or 'queue_empty'
  local reserved = args.waits and redis.call('ZRANGE', queue.heads_key(args.agent), 0, 999)
  call.refuse(409, reason, reason, {interest = reserved and {among = among, reserved = reserved, goals = takes_goals()} or nil})
end

return answer(function()
  local mission = args.number and by_id() or from_the_pool()
  -- Only a claim that waits is put back if its caller has hung up.
  local before = args.waits and move.before_claim(mission) or nil
  local minutes = move.claim(mission, 'claimed', args.agent, args.lease_minutes)
  mission.before_claim = before
  log.append(mission.number, args.agent, 'claimed (lease ' .. minutes .. 'm)', {from = 'queued', to = 'claimed'})
  presence.seen(args.agent)
  missions.save(mission)
  missions.emit('task.claimed', mission, {by = args.agent, prev_status = 'queued'})
  return mission, {lease_id = move.lease_id(mission)}
end)
