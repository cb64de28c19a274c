-- The lock that lets only one export or import run at a time. Its stage is `reading` (writes note what they change),
-- `paused` (writes wait) or `importing` (every other call is refused). An export's stage expires, so an export that
-- dies does not block the hub.
-- @arg owner A random id for this export or import.
-- @arg ttl? How long its stage lasts from now, in ms.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'

local lock = {}

function lock.must_be_mine()
  if redis.call('HGET', maintenance.STATE, 'owner') ~= call.args.owner then
    call.refuse(409, 'backup_lock_lost', 'this took too long between two steps, or another has begun; run it again')
  end
  if call.args.ttl then redis.call('PEXPIRE', maintenance.STATE, call.args.ttl) end
end

return lock
