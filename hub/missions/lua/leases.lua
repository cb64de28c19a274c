-- Deadlines that have passed. The sweeper settles them, and so does any call that they would mislead.
local call = require 'storage/call'
local counters = require 'storage/counters'
local index = require 'missions/index'
local log = require 'missions/log'
local missions = require 'missions/records'
local move = require 'missions/move'

local leases = {}

local function expire(mission)
  local holder, prev_status = mission.assignee, mission.status
  move.to(mission, 'queued', true)
  local note = 'lease expired (was ' .. holder .. '); back to queue, reserved for ' .. holder
  log.append(mission.number, 'system', note)
  counters.next('expiry')
  missions.save(mission)
  missions.emit('task.requeued', mission, {by = 'system', prev_status = prev_status, note = note})
end

-- The reservation stays on the record until the next claim; only the lane changes.
local function lapse(mission)
  mission.lapses_at, mission.lapsed = nil, true
  missions.save(mission)
end

function leases.settle(mission)
  if mission.lease_until and mission.lease_until <= call.now then expire(mission) end
  if mission.lapses_at and mission.lapses_at <= call.now then lapse(mission) end
end

-- Settles up to `most` leases and as many lapses. Returns whether more may be due.
function leases.settle_due(most)
  local more = false
  for _, deadlines in ipairs({index.LEASES, index.LAPSES}) do
    local due = redis.call('ZRANGE', deadlines, '-inf', call.now, 'BYSCORE', 'LIMIT', 0, most)
    for _, number in ipairs(due) do
      local mission = missions.load(number)
      -- An entry without a record would otherwise stop every claim for ever.
      if mission then leases.settle(mission) else redis.call('ZREM', deadlines, number) end
    end
    more = more or #due == most
  end
  return more
end

return leases
