#!lua
-- Lets the next scribe start from a repo that lacks the recorded commit, and write the hub's files into it.
-- @args access/writer
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local state = require 'brain/state'

return idempotent(function()
  if state.has_scribe() then
    call.refuse(409, 'scribe_at_work', 'a scribe is at work, so there is nothing to recover')
  end
  state.set('commit', nil)
  state.set('problem', nil)
  state.set('resave', '')
  return 'true'
end)
