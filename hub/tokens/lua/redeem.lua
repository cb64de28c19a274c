#!lua flags=allow-oom
-- Uses up a sign-in code. Answers it, or null.
-- @arg digest The digest of the code.
local call = require 'storage/call'
local credentials = require 'access/credentials'

return redis.call('GETDEL', credentials.SESSIONS .. call.args.digest) or 'null'
