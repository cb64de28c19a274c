#!lua flags=allow-oom
-- Keeps a browser session or a sign-in code for a while, or with no record forgets it.
-- digest; record?; ttl: in ms
local call = require 'storage/call'

local key = call.prefix .. 'session:' .. call.args.digest
if call.args.record then redis.call('SET', key, cjson.encode(call.args.record), 'PX', call.args.ttl) else redis.call('DEL', key) end
return 'true'
