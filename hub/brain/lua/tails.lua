#!lua flags=no-writes
-- Reads what a search index lacks of these files: at least the first, and more while they fit in a batch. Answers
-- {version, offset of the bytes, the bytes} for each. The version is 0 for a file that is gone.
-- @arg bookmarks [[path, the version that the index has, the byte from which it can go on, whether it is text]]
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'
local moves = require 'brain/moves'

moves.must_be_over()
local tails, bytes = {}, 0
for at, bookmark in ipairs(call.args.bookmarks) do
  local path, version, start, is_text = unpack(bookmark)
  if not files.has_only_grown(path, version) then start = 0 end
  tails[at] = { files.version(path) or 0, start, is_text and redis.call('GETRANGE', files.key(path), start, -1) or '' }
  bytes = bytes + #tails[at][3]
  if bytes > json.BATCH_BYTES then break end
end
return tails
