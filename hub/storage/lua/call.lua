-- The call being served: its named arguments, its one reading of the clock, and the way to refuse it.
-- A busy script serves several calls in one run, since setting up its modules costs as much as a call. Those modules
-- must read `call.args` when they are used, and not when they are loaded.
-- Redis rolls nothing back, so every refusal comes before the call's first write.
local call = {}

local time = redis.call('TIME')

call.prefix = KEYS[1]
call.args = cjson.decode(ARGV[1])
-- How much the call carries.
call.bytes = 0
call.now = time[1] * 1000 + math.floor(time[2] / 1000)
call.microseconds = string.format('%s%06d', time[1], time[2])

function call.refuse(status, code, message, details)
  local refusal = details or {}
  refusal.status, refusal.code, refusal.message = status, code, message
  error({refusal = refusal})
end

-- What pcall caught, in words.
function call.describe(fault)
  return tostring(type(fault) == 'table' and (fault.err or fault.refusal and fault.refusal.message) or fault)
end

-- Runs a step that may refuse, and returns its refusal, or nil. Any other fault still ends the call.
function call.refusal_of(step, ...)
  local ok, fault = pcall(step, ...)
  if ok then return nil end
  return type(fault) == 'table' and fault.refusal or error(fault)
end

-- Redis serves nobody else while a script runs. So work is counted, in bytes handled or their like, and whatever can
-- be left for the next run is left once this much has been done.
local WORK_BYTES = 512 * 1024
local spent = 0

function call.spend(bytes)
  spent = spent + bytes
end

function call.is_tired()
  return spent >= WORK_BYTES
end

-- While an export or import runs, this key says which stage it is in: see backup/. After a loss of the data, it says
-- `lost`: see `set_up`.
call.GATE = call.prefix .. 'backup-stage'
call.CHANGED = call.prefix .. 'backup-changed'
local stage

-- Tells an export that is under way to read this again.
function call.changed(section, id)
  if stage then redis.call('SADD', call.CHANGED, section .. ':' .. id) end
end

call.SESSIONS = call.prefix .. 'session:'
call.TOKENS = call.prefix .. 'tokens'
call.TOKEN_OWNERS = call.prefix .. 'token-owners'

function call.has_own_token(name)
  return redis.call('HEXISTS', call.TOKEN_OWNERS, name) == 1
end

-- Checked here, in the same step as the call, so that no script can forget it and a revocation has no gap.
-- args.grant is the id of the caller's minted token; args.session the digest of its browser session; args.unproven a
-- name declared under a token that many share.
local function identify()
  local args = call.args
  local is_revoked = args.grant and redis.call('HEXISTS', call.TOKENS, args.grant) == 0
  local is_signed_out = args.session and redis.call('EXISTS', call.SESSIONS .. args.session) == 0
  if is_revoked or is_signed_out then call.refuse(401, 'unauthorized', 'unauthorized') end
  if args.unproven and call.has_own_token(args.unproven) then
    call.refuse(403, 'forbidden', args.unproven .. ' has a token of its own, and only that acts under its name')
  end
end

-- Holds the stored format's number, or `1>2` while it is being migrated. `call.format` is the one that this code knows.
call.FORMAT = call.prefix .. 'format'
call.BIRTH = call.prefix .. 'birth'
local stored_format

-- Checked in the same step as the call, so that a process which outlives an upgrade cannot damage newer data.
local function must_know_the_format()
  if stored_format == nil or tonumber(stored_format) == call.format then return end
  if not stored_format then call.refuse(503, 'no_data', 'no_data') end
  if tonumber(stored_format:match('%d+$')) <= call.format then call.refuse(503, 'old_format', 'old_format') end
  call.refuse(503, 'newer_format', 'a newer Bureau has upgraded the data, so this process must be replaced')
end

local function admit(kind, script)
  must_know_the_format()
  if stage == 'importing' then call.refuse(503, stage, 'an import is under way, or was cut off and must be run again') end
  if stage == 'lost' then call.refuse(503, 'data_lost', 'data_lost', {birth = redis.call('HGET', call.GATE, 'birth')}) end
  if stage == 'paused' and kind == 'write' then call.refuse(503, stage, stage) end
  identify()
  return script()
end

-- A refusal is `!` and JSON. A fault is an error reply, which fails no other call of the run.
local function answer(kind, script)
  local ok, result = pcall(admit, kind, script)
  if ok then return result end
  if type(result) == 'table' and result.refusal then return '!' .. cjson.encode(result.refusal) end
  return {err = 'ERR ' .. call.describe(result)}
end

-- If it is `shared`, each of ARGV is the arguments of one call, and the calls that get no reply are to be sent again.
-- Otherwise the rest of ARGV are the first call's blobs.
-- kind: read or write; or the folder of a script that runs when others must wait: backup, migrations or storage
function call.serve(format, kind, shared, script)
  local is_ordinary = kind == 'read' or kind == 'write'
  call.format = format
  if is_ordinary or kind == 'backup' then stored_format = redis.call('GET', call.FORMAT) end
  stage = is_ordinary and redis.call('HGET', call.GATE, 'stage')
  if not shared then
    for _, text in ipairs(ARGV) do call.bytes = call.bytes + #text end
    return answer(kind, script)
  end
  local replies = {}
  for at, text in ipairs(ARGV) do
    if at > 1 then call.args = cjson.decode(text) end
    call.bytes = #text
    replies[at] = answer(kind, script)
    call.spend(#replies[at])
    if call.is_tired() then break end
  end
  return replies
end

-- 32 hex digits that nobody can guess: Lua has no safe randomness, so the caller sends a seed.
function call.secret(purpose)
  return redis.sha1hex(call.args.seed .. purpose):sub(1, 32)
end

return call
