#!lua flags=allow-oom
-- Pauses or resumes an agent, or the whole hub. Answers the agent, or the hub.
-- @args access/writer
-- @arg name? The agent's name.
-- @arg paused? What to set. With none, nothing changes.
local call = require 'storage/call'
local counters = require 'storage/counters'
local idempotent = require 'storage/idempotent'
local marks = require 'sql/marks'
local pauses = require 'missions/pauses'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local stream = require 'events/stream'

local name, paused = call.args.name, call.args.paused

local function view()
  return name and roster.get(name) or cjson.encode({ paused = pauses.of_hub() })
end

local function set()
  if not name then
    counters.set(pauses.OF_THE_HUB, paused and 1 or 0)
    stream.emit('hub.changed', view())
    return
  end
  if paused then
    roster.set(name, { paused = 'true' })
  else
    redis.call('HDEL', roster.key(name), 'paused')
  end
  presence.has_changed(name, presence.profile(name))
  stream.emit('agent.changed', roster.for_an_event(view()))
end

idempotent(function()
  if paused == nil or paused == (cjson.decode(view()).paused or false) then return true end
  set()
  marks.audit({ kind = name and 'agent' or 'hub', action = paused and 'paused' or 'resumed', subject = name })
  if not paused then roster.wake(name or '*') end
  return true
end)
return view()
