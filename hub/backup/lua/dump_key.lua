#!lua flags=allow-oom
-- Reads part of one key for an export. Answers its type, its entries, and where the next part starts ('' at the end).
-- @args backup/lock
-- @arg key Its name, without the prefix.
-- @arg from? Where this part starts.
local call = require 'storage/call'
local lock = require 'backup/lock'

local key, from, STEP = call.prefix .. call.args.key, call.args.from, 200
lock.must_be_mine()

local kind = redis.call('TYPE', key).ok
if kind == 'none' then return { kind, {}, '' } end
if kind == 'string' then return { kind, { redis.call('GET', key) }, '' } end
if kind == 'list' then
  local start = tonumber(from or 0)
  local entries = redis.call('LRANGE', key, start, start + STEP - 1)
  return { kind, entries, #entries == STEP and tostring(start + STEP) or '' }
end
if kind == 'stream' then
  local entries = redis.call('XRANGE', key, from or '-', '+', 'COUNT', 16)
  return { kind, entries, #entries == 16 and '(' .. entries[16][1] or '' }
end
local scan = redis.call(({ hash = 'HSCAN', zset = 'ZSCAN', set = 'SSCAN' })[kind], key, from or '0', 'COUNT', STEP)
return { kind, scan[2], scan[1] ~= '0' and scan[1] or '' }
