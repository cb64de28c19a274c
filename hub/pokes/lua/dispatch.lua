#!lua
-- Queues the deliveries of some events and moves the cursor past them, unless another poker has done so or the
-- subscriptions have changed. Answers whether it did.
-- from, to: event ids; revision; deliveries: [[subscription, delivery]]; backlog
local call = require 'storage/call'
local deliveries = require 'pokes/deliveries'
local pokes = require 'pokes/records'

local args = call.args
if pokes.cursor() ~= args.from or pokes.revision() ~= args.revision then return 'false' end

for _, pair in ipairs(args.deliveries) do
  if pokes.is_active(pair[1]) then deliveries.add(pair[1], pair[2]) end
end
redis.call('HSET', pokes.STATE, 'cursor', args.to)
return 'true'
