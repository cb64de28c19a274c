#!lua flags=allow-oom
-- Answers the token.
-- id; daily_mb
local call = require 'storage/call'
local once = require 'storage/once'
local stream = require 'events/stream'
local tokens = require 'tokens/records'

local token = tokens.get(call.args.id)
once(function()
  token.daily_mb = call.args.daily_mb
  redis.call('HSET', tokens.RECORDS, token.id, cjson.encode(token))
  stream.emit('token.changed', cjson.encode({id = token.id, agent = token.agent}))
  return true
end)
return tokens.view(token)
