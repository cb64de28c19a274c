#!lua flags=no-writes
-- The subscriptions, and their revision.
local json = require 'storage/json'
local pokes = require 'pokes/records'

local views = redis.call('SMEMBERS', pokes.IDS)
table.sort(views)
for at, id in ipairs(views) do
  views[at] = pokes.view(id)
end
return json.object({ revision = '"' .. pokes.revision() .. '"', pokes = json.array(views) })
