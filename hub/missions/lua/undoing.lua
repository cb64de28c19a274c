-- Whether a claim that did not reach its caller may be undone. If a retry has been answered with that claim, the caller
-- did get it. If not, this forgets the Idempotency-Key, so that a retry makes a new claim.
-- @arg idempotency? The claim's Idempotency-Key.
-- @arg seed Random text, from which links are made.
local call = require 'storage/call'

return function()
  if not call.args.idempotency then return true end
  local key = call.prefix .. 'once:' .. call.args.idempotency.key
  if cjson.decode(redis.call('GET', key) or '{}').replayed then return false end
  redis.call('DEL', key)
  return true
end
