#!lua
-- The same subscription made again is the same subscription, and is enabled if it was not.
-- id; config: JSON; most
local call = require 'storage/call'
local once = require 'storage/once'
local pokes = require 'pokes/records'

local args = call.args

once(function()
  if not pokes.field(args.id, 'config') and redis.call('SCARD', pokes.IDS) >= args.most then
    call.refuse(400, 'too_many', 'a hub holds at most ' .. args.most .. ' subscriptions; delete one')
  end
  pokes.put(args.id, args.config)
  pokes.tie_to_project(args.id, true)
  pokes.enable(args.id)
  return true
end)
pokes.must_exist(args.id)
return pokes.view(args.id)
