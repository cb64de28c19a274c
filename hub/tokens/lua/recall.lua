#!lua flags=no-writes
-- Answers a browser session, or null.
-- @arg digest The digest of its secret.
local call = require 'storage/call'
local credentials = require 'access/credentials'

return redis.call('GET', credentials.SESSIONS .. call.args.digest) or 'null'
