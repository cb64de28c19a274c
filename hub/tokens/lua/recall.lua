#!lua flags=no-writes
-- Answers a browser session, or null.
-- digest
local call = require 'storage/call'

return redis.call('GET', call.SESSIONS .. call.args.digest) or 'null'
