#!lua flags=no-writes
-- For the doctor: a batch of [an index's name, how many archived missions it counts].
-- @arg after A cursor.
local call = require 'storage/call'
local json = require 'storage/json'
local index = require 'missions/index'

local texts, cursor, flat = {}, unpack(redis.call('HSCAN', index.ARCHIVED, call.args.after, 'COUNT', 1000))
for at = 1, #flat, 2 do
  texts[#texts + 1] = cjson.encode({ flat[at], tonumber(flat[at + 1]) })
end
return json.object({ records = json.array(texts), more = tostring(cursor ~= '0'), last = '"' .. cursor .. '"' })
