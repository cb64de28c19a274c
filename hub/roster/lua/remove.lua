#!lua
-- name; and what missions/leases needs
local call = require 'storage/call'
local once = require 'storage/once'
local index = require 'missions/index'
local leases = require 'missions/leases'
local missions = require 'missions/records'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local stream = require 'events/stream'

local name = call.args.name

return once(function()
  local view = roster.get(name)

  local held, overdue = {}, {}
  for _, number in ipairs(index.held_by(name)) do
    if tonumber(redis.call('ZSCORE', index.LEASES, number)) > call.now then
      held[#held + 1] = 't-' .. number
    else
      overdue[#overdue + 1] = number
    end
  end
  if #held > 0 then
    call.refuse(409, 'holds_missions',
      name .. ' holds a live lease on ' .. table.concat(held, ', ') .. '; release or finish that work first',
      {missions = held})
  end

  presence.forget(name)
  redis.call('DEL', roster.key(name))
  redis.call('ZREM', roster.ORDER, name)
  for _, number in ipairs(overdue) do leases.settle(missions.load(number)) end
  stream.emit('agent.removed', view)
  return 'true'
end)
