#!lua flags=allow-oom
-- Sets up a new hub in an empty namespace, and closes a hub whose data is not the data that the caller last saw. The
-- birth mark is a random id that tells them apart: see storage/origin.py. Answers the stored format and the birth mark.
-- In a closed hub, that is the mark of the data that was lost.
-- @arg birth? The mark for new data.
-- @arg known? The mark that the caller saw last.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'
local projects = require 'projects/records'

if redis.call('EXISTS', maintenance.FORMAT) == 0 then
  redis.call('SET', maintenance.FORMAT, maintenance.known_format)
  if call.args.birth then redis.call('SET', maintenance.BIRTH, call.args.birth) end
  if not projects.find(projects.DEFAULT) then
    projects.add({ id = projects.DEFAULT, label = 'General', capacity = 1 })
  end
end

local birth = redis.call('GET', maintenance.BIRTH)
local is_another = birth and call.args.known and birth ~= call.args.known
local stage = redis.call('HGET', maintenance.STATE, 'stage')
if is_another and stage ~= 'importing' and stage ~= 'lost' then
  redis.call('DEL', maintenance.STATE)
  redis.call('HSET', maintenance.STATE, 'stage', 'lost', 'birth', call.args.known)
end
return { redis.call('GET', maintenance.FORMAT), redis.call('HGET', maintenance.STATE, 'birth') or birth }
