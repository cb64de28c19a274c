#!lua flags=allow-oom
-- Begins an export or import, changes its stage, or ends it. Answers the counters, and how many records have changed.
-- @args backup/lock
-- @arg begin? It is the first step.
-- @arg stage? The stage to enter. With none, the export or import ends.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'
local counters = require 'storage/counters'
local files = require 'brain/files'
local lock = require 'backup/lock'
local messages = require 'messages/records'

local args = call.args
if args.begin then
  local running = redis.call('HGET', maintenance.STATE, 'stage')
  local is_closed = running == 'importing' or running == 'lost'
  if running == 'lost' and args.stage ~= 'importing' then call.refuse(503, 'data_lost', 'data_lost') end
  local may_take_over = is_closed and args.stage == 'importing'
  if running and not may_take_over then
    call.refuse(409, 'backup_running', 'an export or import is under way, or was cut off less than a minute ago')
  end
  redis.call('UNLINK', maintenance.CHANGED)
  redis.call('HSET', maintenance.STATE, 'owner', args.owner)
  redis.call('HDEL', maintenance.STATE, 'birth')
end
lock.must_be_mine()
if args.stage then
  redis.call('HSET', maintenance.STATE, 'stage', args.stage)
else
  redis.call('UNLINK', maintenance.STATE, maintenance.CHANGED)
end

return cjson.encode({
  now = call.now,
  missions = counters.read('mission'),
  messages = counters.read('message'),
  first_message = tonumber(redis.call('ZRANGE', messages.ALL, 0, 0)[1]) or counters.read('message') + 1,
  files = redis.call('ZCARD', files.PATHS),
  changed = redis.call('SCARD', maintenance.CHANGED),
})
