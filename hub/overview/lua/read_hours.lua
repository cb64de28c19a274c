#!lua flags=no-writes
-- The samples of the last 24 hours.
local json = require 'storage/json'
local hours = require 'overview/hours'

local kept = {}
for back = hours.KEPT - 1, 0, -1 do
  kept[#kept + 1] = redis.call('HGET', hours.KEY, hours.current - back) or 'null'
end
return json.object({
  current = hours.current,
  hours = json.array(kept),
  done = hours.ever_done(),
  queued = hours.count('queued'),
})
