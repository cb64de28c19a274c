#!lua flags=no-writes
-- What a poker has to do: {revision, cursor?, newest, due: [ids]}.
local json = require 'storage/json'
local deliveries = require 'pokes/deliveries'
local pokes = require 'pokes/records'
local stream = require 'events/stream'

local due = {}
for _, id in ipairs(redis.call('SMEMBERS', pokes.IDS)) do
  if deliveries.next_due(id) then due[#due + 1] = cjson.encode(id) end
end
return json.object({
  revision = '"' .. pokes.revision() .. '"',
  cursor = cjson.encode(pokes.cursor() or cjson.null),
  newest = '"' .. stream.newest_id() .. '"',
  due = json.array(due),
})
