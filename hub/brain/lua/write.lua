#!lua
-- Writes or appends to a file.
-- @args access/writer brain/limits
-- @arg spellings The spellings of its path: see `names`. The content follows as a blob.
-- @arg mode replace or append
-- @arg author The commit's author.
-- @arg message? The commit's message.
-- @arg if_version? Refuse unless the file is at this version.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local folders = require 'projects/folders'
local moves = require 'brain/moves'
local presence = require 'roster/presence'
local space = require 'access/space'
local write = require 'brain/writing'

return idempotent(function()
  local composed = call.args.spellings[#call.args.spellings]
  folders.must_be_writable(composed)
  moves.must_be_over(composed)
  space.must_have(call.args.author == 'human' and 'boss' or 'more')
  local written = write(call.args, ARGV[2])
  space.charge()
  presence.seen(call.args.agent)
  return written
end)
