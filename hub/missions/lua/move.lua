-- The one way that a mission changes status. Claims, PATCHes, links and expiries all come through here.
-- Needs args.seed, and args.reservation_ttl and args.link_ttl in ms.
local call = require 'storage/call'
local missions = require 'missions/records'
local roster = require 'roster/records'
local statuses = require 'missions/statuses'

local move = {}

local DEFAULT_LEASE_MINUTES = 120

function move.lease_id(mission)
  return 'l-' .. mission.number .. '-' .. (mission.claims or 0)
end

-- Returns the lease's length in minutes.
function move.renew(mission, minutes)
  minutes = minutes or DEFAULT_LEASE_MINUTES
  mission.lease_until = call.now + math.ceil(minutes * 60000)
  return minutes
end

function move.issue_links(mission)
  local exp = call.now + call.args.link_ttl
  local function secret(kind) return call.secret(kind .. mission.number) end
  if mission.status == 'review' then
    mission.links = {approve = secret('approve'), sendback = secret('sendback'), exp = exp}
  elseif mission.status == 'blocked' then
    mission.links = {answer = secret('answer'), exp = exp}
  end
end

-- Whether it lapses is settled now, so that a later change to the roster cannot alter it.
local function reserve(mission)
  local pooled = roster.is_pooled(mission.assignee)
  if pooled == nil then pooled = mission.pooled end
  mission.reserved_for, mission.reserved_at = mission.assignee, call.now
  mission.lapses_at = pooled and call.now + call.args.reservation_ttl or nil
end

function move.unreserve(mission)
  mission.reserved_for, mission.reserved_at, mission.lapses_at, mission.lapsed = nil, nil, nil, nil
end

function move.to(mission, status, expired)
  local from = mission.status
  mission.status, mission.moved_at = status, call.now
  move.unreserve(mission)
  mission.links, mission.ask, mission.cleared_by = nil, nil, nil
  mission.expired_from = expired and status == 'queued' and from or nil
  -- Only a lease that ends in another way, or a release, breaks a row of expiries.
  if mission.poisoned or not (expired or statuses[status].leased) and statuses[from].leased then mission.expiries = nil end
  mission.poisoned = nil

  if not statuses[status].leased then mission.lease_until = nil end
  if status == 'review' or status == 'blocked' then move.issue_links(mission) end
  if status == 'queued' then
    if mission.assignee and (expired or from == 'review' or from == 'blocked') then reserve(mission) end
    mission.assignee = nil
  end
end

-- Makes `agent` the holder, with a fresh lease. `same_run` keeps the lease_id of a run that picks its work up again.
function move.claim(mission, status, agent, minutes, same_run)
  local pooled = roster.is_pooled(agent)
  if pooled ~= nil then roster.set(agent, {}) elseif agent ~= 'human' then roster.register(agent, {}) end
  if mission.holder and mission.holder ~= agent then
    redis.call('HSET', missions.key(mission.number), 'held:' .. mission.holder, 'true')
    mission.contested = true
  end
  if not (same_run and mission.holder == agent) then mission.claims = (mission.claims or 0) + 1 end

  move.to(mission, status)
  mission.assignee, mission.holder, mission.pooled = agent, agent, pooled or nil
  return move.renew(mission, minutes)
end

return move
