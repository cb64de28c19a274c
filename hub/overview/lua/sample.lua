#!lua flags=allow-oom
-- Notes this hour's figures, and that a sweeper is running.
local hours = require 'overview/hours'

local queued, text = hours.count('queued'), redis.call('HGET', hours.KEY, hours.current)
local hour = text and cjson.decode(text) or { done = hours.ever_done(), queued = -1 }
if queued > hour.queued then
  hour.queued = queued
  redis.call('HSET', hours.KEY, hours.current, cjson.encode(hour))
end
for _, old in ipairs(text and {} or redis.call('HKEYS', hours.KEY)) do
  local age = hours.current - old
  if age >= hours.KEPT or age < 0 then redis.call('HDEL', hours.KEY, old) end
end
return 'false'
