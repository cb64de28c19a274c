#!lua flags=allow-oom
-- Begins, moves on or ends an export or import. Answers the counters, and how many records have changed.
-- owner; begin?; stage?: none to end; ttl?: in ms
local call = require 'storage/call'
local counters = require 'storage/counters'
local files = require 'brain/files'
local gate = require 'backup/gate'
local messages = require 'messages/records'

local args = call.args
if args.begin then
  local running = redis.call('HGET', call.GATE, 'stage')
  local is_closed = running == 'importing' or running == 'lost'
  if running == 'lost' and args.stage ~= 'importing' then call.refuse(503, 'data_lost', 'data_lost') end
  if running and not (is_closed and args.stage == 'importing') then
    call.refuse(409, 'backup_running', 'an export or import is under way, or was cut off less than a minute ago')
  end
  redis.call('UNLINK', call.CHANGED)
  redis.call('HSET', call.GATE, 'owner', args.owner)
  redis.call('HDEL', call.GATE, 'birth')
end
gate.must_be_mine()
if args.stage then redis.call('HSET', call.GATE, 'stage', args.stage) else redis.call('UNLINK', call.GATE, call.CHANGED) end

return cjson.encode({
  missions = counters.read('mission'),
  messages = counters.read('message'),
  first_message = tonumber(redis.call('ZRANGE', messages.ALL, 0, 0)[1]) or counters.read('message') + 1,
  files = redis.call('ZCARD', files.PATHS),
  changed = redis.call('SCARD', call.CHANGED),
})
