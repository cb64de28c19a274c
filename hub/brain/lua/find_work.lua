#!lua flags=no-writes
-- Answers the work that waits for the scribe: journal entries, files to load from git, and requests for a sweep.
local json = require 'storage/json'
local journal = require 'brain/journal'
local state = require 'brain/state'
local sweeps = require 'brain/sweeps'

local function sample(key, count)
  local members = redis.call('SRANDMEMBER', key, count)
  for at, member in ipairs(members) do
    members[at] = cjson.encode(member)
  end
  return json.array(members)
end

return json.object({
  commit = cjson.encode(state.get('commit') or cjson.null),
  open = tostring(state.get('open') ~= nil),
  recovering = tostring(state.get('resave') ~= nil),
  pending = redis.call('XLEN', journal.KEY),
  pending_bytes = state.number('journal_bytes'),
  stale = sample(journal.STALE, 200),
  tickets = sample(sweeps.ASKED, 1000),
})
