-- Needs args.id, args.every and, with args.within, args.agents. Times are in ms.
local call = require 'storage/call'
local pokes = require 'pokes/records'
local roster = require 'roster/records'

-- Whether the standing-work bell may ring now.
return function()
  local args = call.args
  if not pokes.is_active(args.id) or tonumber(pokes.field(args.id, 'rung_at') or 0) + args.every > call.now then
    return false
  end
  for _, name in ipairs(args.agents or {}) do
    if tonumber(redis.call('HGET', roster.key(name), 'last_seen') or 0) + args.within > call.now then return false end
  end
  return true
end
