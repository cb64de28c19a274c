#!lua
-- Loads git's version of a stale file into Redis, unless a write to it waits in the journal or its folder is moving.
-- Answers whether it did.
-- @args brain/scribe
-- @arg path The file's path. Its content follows as a blob.
-- @arg spellings? The spellings of the path: see `names`.
-- @arg limit The most bytes that the brain may hold.
-- @arg gone Git has no such file.
-- @arg problem? Why the file cannot be served.
local call = require 'storage/call'
local announce = require 'brain/announce'
local files = require 'brain/files'
local images = require 'brain/images'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local state = require 'brain/state'

local args = call.args
local path, content, problem = args.path, ARGV[2], args.problem

state.must_be_scribe()
if not journal.is_drained(path) or moves.affect(path) then return 'false' end
redis.call('SREM', journal.STALE, path)
redis.call('SREM', journal.UNFIT, path)

local is_over_the_limit = not (args.gone or problem or files.fits(path, #content))
if is_over_the_limit then
  content, problem =
    '', 'is in git, but the brain is at its limit; delete files or raise BUREAU_BRAIN_LIMIT_MB, and sweep'
  redis.call('SADD', journal.UNFIT, path)
end

local event = { file = path, author = 'human' }
if args.gone then
  if not files.version(path) then return 'true' end
  files.remove(path)
  event.deleted = true
else
  local is_same = files.holds(path, content)
  if is_same and files.problem(path) == problem then return 'true' end
  if images.is_image(path) and not is_same then images.changed(path) end
  event.version, event.bytes = files.put(path, content, problem), #content
end
if state.get('open') then announce(event) end
return 'true'
