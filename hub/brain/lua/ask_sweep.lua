#!lua
-- Asks the scribe for a sweep. Answers a ticket.
-- @args access/writer
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local space = require 'access/space'
local state = require 'brain/state'
local sweeps = require 'brain/sweeps'

return idempotent(function()
  if not state.has_scribe() then state.refuse_without_scribe('brain_closed', 'no scribe has the folder') end
  space.take('boss')
  local ticket = call.secret('sweep')
  redis.call('SADD', sweeps.ASKED, ticket)
  return cjson.encode(ticket)
end)
