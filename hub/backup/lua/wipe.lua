#!lua flags=allow-oom
-- Deletes a batch of the hub's keys before an import.
-- @args backup/lock
-- @arg after A SCAN cursor.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'
local json = require 'storage/json'
local lock = require 'backup/lock'

lock.must_be_mine()
local cursor, keys = unpack(redis.call('SCAN', call.args.after, 'MATCH', call.prefix .. '*', 'COUNT', 500))
-- The `backup` key is kept because it makes processes of format 1 refuse every call: see migrations/next.
local KEPT = { [maintenance.STATE] = true, [maintenance.FORMAT] = true, [call.prefix .. 'backup'] = true }
for _, key in ipairs(keys) do
  if not KEPT[key] then redis.call('UNLINK', key) end
end
return json.object({ records = '[]', more = tostring(cursor ~= '0'), last = '"' .. cursor .. '"' })
