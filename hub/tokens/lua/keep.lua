#!lua flags=allow-oom
-- Keeps a browser session or a sign-in code for a while.
-- @arg digest The digest of its secret.
-- @arg record What it stands for.
-- @arg ttl How long it is kept, in ms.
local call = require 'storage/call'
local credentials = require 'access/credentials'

redis.call('SET', credentials.SESSIONS .. call.args.digest, cjson.encode(call.args.record), 'PX', call.args.ttl)
return 'true'
