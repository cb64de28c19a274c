#!lua flags=no-writes
-- A batch of tokens, in no order.
-- @arg after An HSCAN cursor.
local call = require 'storage/call'
local json = require 'storage/json'
local tokens = require 'tokens/records'

local cursor, flat = unpack(redis.call('HSCAN', tokens.RECORDS, call.args.after, 'COUNT', 100))
local views = {}
for at = 2, #flat, 2 do
  views[#views + 1] = tokens.view(cjson.decode(flat[at]))
end
return json.object({ records = json.array(views), more = tostring(cursor ~= '0'), last = '"' .. cursor .. '"' })
