#!lua flags=allow-oom
-- Makes an empty namespace a hub, and closes one that has lost the data which the caller knew. See storage/origin.py.
-- Answers the stored format and the birth mark; in a hub that is closed, the mark of the data that was lost.
-- birth?: the mark for new data; known?: the one that the caller saw last
local call = require 'storage/call'
local projects = require 'projects/records'

if redis.call('EXISTS', call.FORMAT) == 0 then
  redis.call('SET', call.FORMAT, call.format)
  if call.args.birth then redis.call('SET', call.BIRTH, call.args.birth) end
  if not projects.find(projects.DEFAULT) then projects.add({id = projects.DEFAULT, label = 'General', capacity = 1}) end
end

local birth = redis.call('GET', call.BIRTH)
local is_another = birth and call.args.known and birth ~= call.args.known
local stage = redis.call('HGET', call.GATE, 'stage')
if is_another and stage ~= 'importing' and stage ~= 'lost' then
  redis.call('DEL', call.GATE)
  redis.call('HSET', call.GATE, 'stage', 'lost', 'birth', call.args.known)
end
return {redis.call('GET', call.FORMAT), redis.call('HGET', call.GATE, 'birth') or birth}
