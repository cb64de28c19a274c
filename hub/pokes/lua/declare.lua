#!lua flags=allow-oom
-- Makes the subscriptions that come from BUREAU_POKES match `configs`, and removes any that it no longer lists.
-- @arg configs Each subscription as JSON, by its id.
local call = require 'storage/call'
local pokes = require 'pokes/records'

for id, config in pairs(call.args.configs) do
  pokes.put(id, config, 'system')
  redis.call('HSET', pokes.key(id), 'declared', 'true')
end
for _, id in ipairs(redis.call('SMEMBERS', pokes.IDS)) do
  if pokes.field(id, 'declared') and not call.args.configs[id] then pokes.remove(id, 'system') end
end
if pokes.revision() == '' then pokes.changed() end
return 'true'
