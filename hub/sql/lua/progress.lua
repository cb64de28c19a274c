#!lua flags=no-writes
-- Answers how far the copy has come: {expected, sealed?, walk?, waiting, oldest, lag_ms, now}.
-- @args access/reader
local call = require 'storage/call'
local ledger = require 'sql/ledger'
local marks = require 'sql/marks'

local oldest_change = tonumber(redis.call('ZRANGE', marks.MISSIONS, 0, 0, 'WITHSCORES')[2]) or call.now
local oldest_entry = cjson.decode(redis.call('LINDEX', marks.AUDIT, 0) or '{}').ts or call.now
local oldest = math.min(oldest_change, oldest_entry)
local waiting = redis.call('ZCARD', marks.MISSIONS) + redis.call('LLEN', marks.AUDIT)
-- A mark has the time of a mission's latest change, so one that keeps changing would hide a copy that has stopped.
local unattended = waiting > 0 and call.now - ledger.number('looked') - ledger.LOOKED_MS or 0

return cjson.encode({
  expected = ledger.expected(),
  sealed = (ledger.record('sealed') or {}).batch,
  walk = ledger.record('walk'),
  waiting = waiting,
  oldest = oldest,
  lag_ms = math.max(0, call.now - oldest, unattended),
  now = call.now,
})
