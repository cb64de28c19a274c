#!lua flags=allow-oom
-- Keeps a browser session or a sign-in code for a while.
-- digest; record; ttl: in ms
local call = require 'storage/call'

redis.call('SET', call.SESSIONS .. call.args.digest, cjson.encode(call.args.record), 'PX', call.args.ttl)
return 'true'
