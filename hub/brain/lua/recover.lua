#!lua
-- Starts a recovery from a repo that lacks the commit recorded in Redis. The next scribe may then use that repo, and
-- writes the hub's files into it.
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
