#!lua flags=allow-oom
-- Sets a token's allowance. Answers the token.
-- @args access/writer
-- @arg id The token's id.
-- @arg daily_mb How much it may store in a day.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local marks = require 'sql/marks'
local stream = require 'events/stream'
local tokens = require 'tokens/records'

local token = tokens.get(call.args.id)
idempotent(function()
  local change = { field = 'daily_mb', old = token.daily_mb, new = call.args.daily_mb }
  marks.audit({ kind = 'token', action = 'changed', subject = token.id, changes = { change } })
  token.daily_mb = call.args.daily_mb
  redis.call('HSET', tokens.RECORDS, token.id, cjson.encode(token))
  stream.emit('token.changed', cjson.encode({ id = token.id, agent = token.agent }))
  return true
end)
return tokens.view(token)
