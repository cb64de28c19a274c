-- The call being served: its named arguments, its one reading of the clock, and the way to refuse it.
-- Redis rolls nothing back, so every refusal comes before the call's first write.
local call = {}

local time = redis.call('TIME')

call.prefix = KEYS[1]
call.args = cjson.decode(ARGV[1])
call.now = time[1] * 1000 + math.floor(time[2] / 1000)
call.microseconds = string.format('%s%06d', time[1], time[2])

function call.refuse(status, code, message, details)
  local refusal = details or {}
  refusal.status, refusal.code, refusal.message = status, code, message
  error({refusal = refusal})
end

function call.answer(script)
  local ok, result = pcall(script)
  if ok then return result end
  if type(result) == 'table' and result.refusal then return '!' .. cjson.encode(result.refusal) end
  error(result)
end

-- 32 hex digits that nobody can guess: Lua has no safe randomness, so the caller sends a seed.
function call.secret(purpose)
  return redis.sha1hex(call.args.seed .. purpose):sub(1, 32)
end

return call
