#!lua flags=allow-oom
-- Makes an empty namespace a hub. Answers the stored format.
local call = require 'storage/call'
local projects = require 'projects/records'

if redis.call('EXISTS', call.FORMAT) == 0 then
  redis.call('SET', call.FORMAT, call.format)
  projects.add({id = projects.DEFAULT, label = 'General', capacity = 1})
end
return redis.call('GET', call.FORMAT)
