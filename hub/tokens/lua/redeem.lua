#!lua flags=allow-oom
-- Uses up a sign-in code. Answers it, or null.
-- digest
local call = require 'storage/call'

return redis.call('GETDEL', call.SESSIONS .. call.args.digest) or 'null'
