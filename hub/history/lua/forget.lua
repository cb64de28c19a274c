#!lua flags=allow-oom
-- Forgets an archived mission that the database does not have. It then counts as deleted.
-- @arg number The mission's number.
local call = require 'storage/call'
local counters = require 'storage/counters'
local archive = require 'missions/archive'
local rooms = require 'boardroom/records'

local outline = archive.outline(call.args.number)
if outline then
  archive.remove(outline)
  rooms.forget_closed_on(outline.number)
  if outline.status == 'done' then counters.next('deleted-done') end
end
return 'true'
