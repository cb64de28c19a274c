#!lua flags=no-writes
-- A batch of the roster's names; or `known` alone, if an agent or a token has that very name.
-- @arg known A name.
-- @arg after A position.
local call = require 'storage/call'
local credentials = require 'access/credentials'
local json = require 'storage/json'
local roster = require 'roster/records'

local BATCH = 1000
local args = call.args

if roster.has(args.known) or credentials.has_own_token(args.known) then
  return json.batch({ args.known }, 1, cjson.encode)
end
local flat = redis.call('ZRANGE', roster.ORDER, '(' .. args.after, '+inf', 'BYSCORE', 'LIMIT', 0, BATCH, 'WITHSCORES')
local names = {}
for at = 1, #flat, 2 do
  names[#names + 1] = cjson.encode(flat[at])
end
return json.object({ records = json.array(names), more = tostring(#names == BATCH), last = flat[#flat] })
