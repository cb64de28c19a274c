#!lua
-- What brain/writing takes and needs; ARGV[2]: the content
local call = require 'storage/call'
local once = require 'storage/once'
local folders = require 'projects/folders'
local presence = require 'roster/presence'
local write = require 'brain/writing'

return once(function()
  folders.must_be_writable(call.args.spellings[1])
  local written = write(call.args, ARGV[2])
  presence.seen(call.args.agent)
  return written
end)
