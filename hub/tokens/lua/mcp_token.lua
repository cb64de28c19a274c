#!lua flags=allow-oom
-- Answers the token of the shared MCP address, which is made on first use.
-- @args access/writer
-- @arg replace Make a new one.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local marks = require 'sql/marks'

local key = call.prefix .. 'mcp-token'
idempotent(function()
  if call.args.replace or redis.call('EXISTS', key) == 0 then redis.call('SET', key, call.secret('mcp')) end
  if call.args.replace then marks.audit({ kind = 'token', action = 'replaced', subject = 'mcp' }) end
  return true
end)
return cjson.encode(redis.call('GET', key))
