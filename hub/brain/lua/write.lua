#!lua
-- What brain/writing takes and needs; ARGV[2]: the content
local call = require 'storage/call'
local once = require 'storage/once'
local folders = require 'projects/folders'
local moves = require 'brain/moves'
local presence = require 'roster/presence'
local space = require 'access/space'
local write = require 'brain/writing'

return once(function()
  local composed = call.args.spellings[#call.args.spellings]
  folders.must_be_writable(composed)
  moves.must_be_over(composed)
  space.must_have(call.args.author == 'human' and 'boss' or 'more')
  local written = write(call.args, ARGV[2])
  space.charge()
  presence.seen(call.args.agent)
  return written
end)
