#!lua flags=allow-oom
-- Notes what the scribe has found in git.
-- scribe; stale?: paths; refit?: try again the files that the size limit kept out; commit?, with recent: JSON; open?
local call = require 'storage/call'
local journal = require 'brain/journal'
local state = require 'brain/state'

local args = call.args
state.must_be_scribe()
for _, path in ipairs(args.stale or {}) do redis.call('SADD', journal.STALE, path) end
if args.refit then redis.call('SUNIONSTORE', journal.STALE, journal.STALE, journal.UNFIT) end
if args.commit then
  state.set('commit', args.commit)
  state.set('recent', args.recent)
end
if args.open then state.set('open', 1) end
return 'true'
