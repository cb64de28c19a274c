#!lua flags=no-writes
-- Chooses the next batch of missions. Answers {last, artifacts}: its last number, and by number the artifacts in it.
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
  -- An import has stored them as format 2 does.
  local imported = redis.call('LRANGE', attachments.key('artifacts', number), 0, -1)
  local text = imported[1] and json.array(imported) or missions.field({ number = number }, 'artifacts')
  artifacts[number], bytes = text, bytes + #(text or '') + redis.call('HSTRLEN', missions.key(number), 'items')
end
return json.object({ last = number, artifacts = json.object(artifacts) })
