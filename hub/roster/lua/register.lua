#!lua
-- agent; fields: {kind?, capabilities?} as JSON texts
local call = require 'storage/call'
local once = require 'storage/once'
local roster = require 'roster/records'

return once(function()
  return roster.register(call.args.agent, call.args.fields), true
end, function()
  return roster.get(call.args.agent)
end)
