#!lua flags=allow-oom
-- Notes that an agent is alive, and what it is doing.
-- @args access/writer
-- @arg fields {note?, activity?, sub_agents?, fleet?} as JSON texts.
-- @arg fleet_line The line for its missions' logs, if its sub-agents have changed.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local index = require 'missions/index'
local log = require 'missions/log'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local space = require 'access/space'
local stream = require 'events/stream'

-- When an agent's sub-agents change, that is logged on at most this many of its missions.
local MOST_LOGGED = 100
local name, fields = call.args.agent, call.args.fields

return idempotent(function()
  local known, fleet = unpack(redis.call('HMGET', roster.key(name), 'name', 'fleet'))
  if not known then roster.get(name) end

  roster.set(name, fields)
  presence.seen(name)
  local has_new_fleet = fleet ~= (fields.fleet or false)
  if has_new_fleet and not fields.fleet then redis.call('HDEL', roster.key(name), 'sub_agents', 'fleet') end
  local held = has_new_fleet and index.held_by(name) or {}
  if call.args.idempotency then space.take_if_spare() end
  for at = 1, math.min(#held, MOST_LOGGED) do
    if space.take_if_spare() then log.append(held[at], name, call.args.fleet_line) end
  end

  local view = roster.view(name)
  stream.announce('agent.heartbeat', roster.for_an_event(view))
  return view, true
end, function()
  return roster.get(name)
end)
