#!lua flags=no-writes
-- Picks the next batch of missions to migrate from format 1. Answers {last: the batch's last number, artifacts: each
-- mission's artifacts, by its number}.
-- @arg after A mission's number.
local call = require 'storage/call'
local counters = require 'storage/counters'
local json = require 'storage/json'
local attachments = require 'missions/attachments'
local missions = require 'missions/records'

local BATCH, BYTES = 200, 64 * 1024

local number, last = call.args.after, math.min(call.args.after + BATCH, counters.read('mission'))
local artifacts, bytes = {}, 0
while number < last and bytes < BYTES do
  number = number + 1
  -- If the mission came from an import, its artifacts are already in a list, as in format 2.
  local imported = redis.call('LRANGE', attachments.key('artifacts', number), 0, -1)
  local text = imported[1] and json.array(imported) or missions.field({ number = number }, 'artifacts')
  artifacts[number], bytes = text, bytes + #(text or '') + redis.call('HSTRLEN', missions.key(number), 'items')
end
return json.object({ last = number, artifacts = json.object(artifacts) })
