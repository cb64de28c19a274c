-- Runs a write at most once for each Idempotency-Key. args.idempotency is {key, fingerprint, ttl}, or nil when the
-- caller sent none.
local call = require 'storage/call'

-- `write` returns the reply and a small memo, with no secret in it, from which `replay` makes that reply again.
return function(write, replay)
  local given = call.args.idempotency
  if not given then return (write()) end

  local key = call.prefix .. 'once:' .. given.key
  local earlier = redis.call('GET', key)
  if earlier then
    earlier = cjson.decode(earlier)
    if earlier.fingerprint ~= given.fingerprint then
      call.refuse(
        422,
        'idempotency_key_reused',
        'this Idempotency-Key belongs to a different request; use a new key for each request'
      )
    end
    -- The first attempt may not have reached the Redis replicas yet. WAIT covers only what this connection wrote, so
    -- this write also makes it wait for that attempt.
    earlier.replayed = true
    redis.call('SET', key, cjson.encode(earlier), 'KEEPTTL')
    return replay and replay(earlier.memo) or earlier.memo
  end

  local reply, memo = write()
  -- `space.take_if_spare` clears args.idempotency when there is no room to store it.
  if call.args.idempotency then
    redis.call('SET', key, cjson.encode({ fingerprint = given.fingerprint, memo = memo or reply }), 'PX', given.ttl)
  end
  return reply
end
