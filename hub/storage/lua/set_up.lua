#!lua flags=allow-oom
-- Makes an empty namespace a hub. Answers the stored format.
-- format: the format that this process writes
local call = require 'storage/call'
local projects = require 'projects/records'

local key = call.prefix .. 'format'
if redis.call('EXISTS', key) == 0 then
  redis.call('SET', key, call.args.format)
  projects.add({id = projects.DEFAULT, label = 'General', capacity = 1})
end
return redis.call('GET', key)
