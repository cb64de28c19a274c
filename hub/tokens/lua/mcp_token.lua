#!lua flags=allow-oom
-- Answers the token of the shared MCP address, which is made on first use.
-- seed; replace?
local call = require 'storage/call'
local once = require 'storage/once'

local key = call.prefix .. 'mcp-token'
once(function()
  if call.args.replace or redis.call('EXISTS', key) == 0 then redis.call('SET', key, call.secret('mcp')) end
  return true
end)
return cjson.encode(redis.call('GET', key))
