#!lua flags=allow-oom
-- Opens a hub that was closed when it lost its data.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'

if redis.call('HGET', maintenance.STATE, 'stage') ~= 'lost' then
  call.refuse(409, 'nothing_lost', 'this hub has lost no data, so nothing was changed')
end
redis.call('DEL', maintenance.STATE, maintenance.BIRTH)
return 'true'
