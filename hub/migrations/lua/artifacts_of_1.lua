#!lua flags=no-writes
-- Chooses the next batch of missions. Answers {last, artifacts}: its last number, and by number the artifacts in it.
-- after: a mission's number
local call = require 'storage/call'
local counters = require 'storage/counters'
local json = require 'storage/json'
local missions = require 'missions/records'

local BATCH, BYTES = 200, 64 * 1024

local number, last = call.args.after, math.min(call.args.after + BATCH, counters.read('mission'))
local artifacts, bytes = {}, 0
while number < last and bytes < BYTES do
  number = number + 1
  local text = missions.part({number = number}, 'artifacts')
  artifacts[number], bytes = text, bytes + #(text or '') + redis.call('HSTRLEN', missions.key(number), 'items')
end
return json.object({last = number, artifacts = json.object(artifacts)})
