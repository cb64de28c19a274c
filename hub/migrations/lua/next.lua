#!lua flags=allow-oom
-- Ends a migration whose steps are done, and begins the next. Answers its position, or null if none is left.
-- @arg steps How many steps the migration to each format has.
-- @arg imported? The format of records that were just imported.
-- @arg unless_in_use? Refuse to begin if an older hub seems to be running.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'
local counters = require 'storage/counters'
local progress = require 'migrations/progress'

-- A running sweeper updates the counter `swept-at` every 5 seconds.
local IN_USE_MS = 15000
local args = call.args

-- Keeps processes of format 1 away from newer data. Their scripts do not check the format, but they do refuse every
-- call while the `backup` key says that an import is running. So from format 2 on that key always says so, and the real
-- stage is kept in `maintenance.STATE`.
local function fence_off_format_1()
  local fence = call.prefix .. 'backup'
  local was_importing = redis.call('HEXISTS', fence, 'owner') == 1 and redis.call('HGET', fence, 'stage') == 'importing'
  if was_importing then redis.call('HSET', maintenance.STATE, 'stage', 'importing') end
  redis.call('DEL', fence, maintenance.CHANGED)
  redis.call('HSET', fence, 'stage', 'importing')
end

local function begin(from)
  if from >= maintenance.known_format then return 'null' end
  if args.unless_in_use and counters.read('swept-at') > call.now - IN_USE_MS then
    call.refuse(
      409,
      'in_use',
      'an older Bureau was running on this data a moment ago, and upgrading the data would stop it; '
        .. 'use that version of this command, or start the new hub first'
    )
  end
  if from == 1 and not args.imported then fence_off_format_1() end
  local at = { format = from + 1, step = 0, cursor = 0 }
  redis.call('SET', maintenance.FORMAT, from .. '>' .. at.format)
  progress.write(at)
  return cjson.encode(at)
end

local at = progress.read()
if not at then
  return begin(args.imported or tonumber(redis.call('GET', maintenance.FORMAT)) or maintenance.known_format)
end
if at.format > maintenance.known_format then return 'null' end
if at.step < args.steps[tostring(at.format)] then return cjson.encode(at) end

redis.call('SET', maintenance.FORMAT, at.format)
redis.call('DEL', progress.KEY)
args.unless_in_use = nil
return begin(at.format)
