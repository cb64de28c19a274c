#!lua flags=no-writes
local call = require 'storage/call'

return cjson.encode(redis.call('GET', call.prefix .. 'mcp-token') or '')
