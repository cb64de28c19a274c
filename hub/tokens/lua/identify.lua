#!lua flags=no-writes
-- Answers a minted token, or null.
-- digest, or id
local call = require 'storage/call'
local tokens = require 'tokens/records'

local token = tokens.load(call.args.id or redis.call('HGET', tokens.DIGESTS, call.args.digest))
return token and tokens.view(token) or 'null'
