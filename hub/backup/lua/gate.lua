-- One export or import runs at a time. Its stage is `reading`, when writes note what they change; `paused`, when they
-- wait; or `importing`, when every other call is refused. An export's stage expires, so one that dies holds up nothing.
local call = require 'storage/call'

local gate = {}

function gate.must_be_mine()
  if redis.call('HGET', call.GATE, 'owner') ~= call.args.owner then
    call.refuse(409, 'gate_lost', 'this took too long between two steps, or another has begun; run it again')
  end
  if call.args.ttl then redis.call('PEXPIRE', call.GATE, call.args.ttl) end
end

return gate
