#!lua flags=allow-oom
-- Makes a hub forget its history database, and stop noting changes for it. Answers whether it is to be run again.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'
local LEAVING = require 'history/leaving'
local index = require 'missions/index'
local ledger = require 'sql/ledger'
local log = require 'missions/log'
local marks = require 'sql/marks'

if redis.call('EXISTS', index.ARCHIVED) == 1 then
  call.refuse(
    409,
    'no_database',
    'missions have left Redis, so set BUREAU_DATABASE_URL: to their database, or to an empty one to give them up'
  )
end
-- The logs of deleted missions were kept for the audit.
local cursor = '0'
local flat
repeat
  cursor, flat = unpack(redis.call('HSCAN', marks.DELETIONS, cursor, 'COUNT', 500))
until flat[1] or cursor == '0'
for at = 1, #flat, 2 do
  redis.call('UNLINK', log.key(flat[at]))
  redis.call('HDEL', marks.DELETIONS, flat[at])
end
if flat[1] then return 'true' end
redis.call('UNLINK', ledger.KEY, maintenance.COPY_CLOCK, marks.MISSIONS, marks.AUDIT, LEAVING)
return 'false'
