#!lua flags=allow-oom
-- id
local call = require 'storage/call'
local once = require 'storage/once'
local pokes = require 'pokes/records'

local id = call.args.id

return once(function()
  pokes.must_exist(id)
  if pokes.field(id, 'declared') then
    call.refuse(409, 'declared', 'this subscription comes from BUREAU_POKES; take it out there, and restart the pokers')
  end
  pokes.remove(id)
  return 'true'
end)
