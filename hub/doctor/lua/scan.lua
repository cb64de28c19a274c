#!lua flags=no-writes
-- A batch of the hub's keys, without their prefix.
-- @arg after A SCAN cursor.
local call = require 'storage/call'
local json = require 'storage/json'

local cursor, keys = unpack(redis.call('SCAN', call.args.after, 'MATCH', call.prefix .. '*', 'COUNT', 100))
for at, key in ipairs(keys) do
  keys[at] = cjson.encode(key:sub(#call.prefix + 1))
end
return json.object({ records = json.array(keys), more = tostring(cursor ~= '0'), last = '"' .. cursor .. '"' })
