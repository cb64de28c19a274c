#!lua flags=no-writes
-- The token of the shared MCP address, or '' if there is none yet.
local call = require 'storage/call'

return cjson.encode(redis.call('GET', call.prefix .. 'mcp-token') or '')
