#!lua flags=allow-oom
-- Puts an agent on the roster, or changes what it registered with.
-- @args access/writer
-- @arg fields {kind?, capabilities?} as JSON texts.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local presence = require 'roster/presence'
local roster = require 'roster/records'
local space = require 'access/space'

return idempotent(function()
  -- A known agent may register even with no room. It does so on every restart, and that only replaces stored data.
  if roster.has(call.args.agent) then
    space.take_if_spare()
  else
    space.take('new')
  end
  local view = roster.register(call.args.agent, call.args.fields)
  presence.seen(call.args.agent)
  return view, true
end, function()
  return roster.get(call.args.agent)
end)
