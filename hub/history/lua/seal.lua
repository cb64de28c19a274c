#!lua flags=allow-oom
-- Notes what a batch holds, just before the database commits it. Answers the last ids given: {mission, project}.
--
-- This write comes after every change that the batch read, and is acknowledged only once Redis's replicas have it. So
-- a failover cannot take back a change that was copied. And if Redis does lose such a change, it loses this too, and
-- then does not know the database's last batch.
-- @arg batch The batch's number.
-- @arg server The Redis server that began it.
-- @arg numbers The missions that it has dealt with.
-- @arg closed [[number, when it last changed]] for those that may leave Redis.
-- @arg audit How many entries of the audit it has.
-- @arg walked? The number that the walk has come to.
local call = require 'storage/call'
local counters = require 'storage/counters'
local maintenance = require 'storage/maintenance'
local LEAVING = require 'history/leaving'
local ledger = require 'sql/ledger'

local args = call.args

if maintenance.copy_clock ~= args.batch or ledger.server() ~= args.server then
  call.refuse(409, 'copy_overtaken', 'copy_overtaken')
end
for _, each in ipairs(args.closed) do
  redis.call('ZADD', LEAVING, string.format('%d', math.min(each[2], call.now)), each[1])
end
ledger.set('sealed', { batch = args.batch, numbers = args.numbers, audit = args.audit, walked = args.walked })
return cjson.encode({ mission = counters.read('mission'), project = counters.read('project') })
