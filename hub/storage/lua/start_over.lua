#!lua flags=allow-oom
-- Opens a hub that was closed when it lost its data.
local call = require 'storage/call'

if redis.call('HGET', call.GATE, 'stage') ~= 'lost' then
  call.refuse(409, 'nothing_lost', 'this hub is not closed for a loss of its data, so nothing was changed')
end
redis.call('DEL', call.GATE, call.BIRTH)
return 'true'
