#!lua flags=allow-oom
-- Notes what the scribe has found in git.
-- @args brain/scribe
-- @arg stale? Paths that are to be loaded from git.
-- @arg refit? Try again the files that the size limit kept out.
-- @arg commit? The last commit that Redis has taken in.
-- @arg recent? With `commit`, the newest commits as JSON.
-- @arg open? The brain is loaded, and may be served.
local call = require 'storage/call'
local journal = require 'brain/journal'
local state = require 'brain/state'

local args = call.args
state.must_be_scribe()
for _, path in ipairs(args.stale or {}) do
  redis.call('SADD', journal.STALE, path)
end
if args.refit then redis.call('SUNIONSTORE', journal.STALE, journal.STALE, journal.UNFIT) end
if args.commit then
  state.set('commit', args.commit)
  state.set('recent', args.recent)
end
if args.open then state.set('open', 1) end
return 'true'
