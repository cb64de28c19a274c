#!lua
-- agent; fields: {note?, activity?, sub_agents?, fleet?} as JSON texts; fleet_line: the log line, if the fleet changed
local call = require 'storage/call'
local once = require 'storage/once'
local index = require 'missions/index'
local log = require 'missions/log'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local stream = require 'events/stream'

local name, fields = call.args.agent, call.args.fields

return once(function()
  local known, fleet = unpack(redis.call('HMGET', roster.key(name), 'name', 'fleet'))
  if not known then roster.get(name) end

  roster.set(name, fields)
  presence.seen(name)
  if fleet ~= (fields.fleet or false) then
    if not fields.fleet then redis.call('HDEL', roster.key(name), 'sub_agents', 'fleet') end
    for _, number in ipairs(index.held_by(name)) do log.append(number, name, call.args.fleet_line) end
  end

  local view = roster.view(name)
  stream.announce('agent.heartbeat', view)
  return view, true
end, function()
  return roster.get(name)
end)
