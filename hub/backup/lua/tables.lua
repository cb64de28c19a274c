#!lua flags=no-writes
-- The keys, without their prefix, that are copied as they are: all but missions, messages and the brain's files, the
-- indexes that follow from those, and what expires. Also the event from which the stream is copied.
local call = require 'storage/call'
local pokes = require 'pokes/records'
local presence = require 'roster/presence'
local projects = require 'projects/records'
local rooms = require 'boardroom/records'
local roster = require 'roster/records'
local stream = require 'events/stream'

local RECENT = 200

local keys = {
  'counters', 'projects', 'project-keys', 'project-ids', 'roster', 'presence-changes', 'events', 'mcp-token',
  'tokens', 'token-digests', 'token-owners', 'token-usage', 'untold', 'hours',
  'rooms', 'room-openers', 'closed-rooms', 'closed-rooms-by-mission',
  'brain', 'brain-journal', 'brain-pending', 'brain-stale', 'brain-unfit', 'brain-image-changes', 'brain-appended',
  'renamed-projects', 'pokes', 'poke-state', 'poke-failures',
}
local function add(key)
  keys[#keys + 1] = key:sub(#call.prefix + 1)
end

for _, text in ipairs(redis.call('HVALS', projects.RECORDS)) do
  local project = cjson.decode(text)
  if project.deleted then add(projects.deleted_key(project.id)) end
end
for _, name in ipairs(redis.call('ZRANGE', roster.ORDER, 0, -1)) do
  add(roster.key(name))
  for key in pairs(presence.role_keys(redis.call('HGET', roster.key(name), 'reach'))) do add(key) end
end
for _, id in ipairs(redis.call('SMEMBERS', pokes.IDS)) do
  add(pokes.key(id))
  add(pokes.queue_key(id))
  add(pokes.deliveries_key(id))
end
for _, id in ipairs(redis.call('ZRANGE', rooms.DEADLINES, 0, -1)) do
  for _, key in ipairs({rooms.keys(id)}) do add(key) end
end

local newest = stream.number(stream.newest_id())
local first = math.min(newest - RECENT + 1, pokes.cursor() and stream.number(pokes.cursor()) or newest)
return cjson.encode({keys = keys, first_event = math.max(0, first)})
