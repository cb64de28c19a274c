#!lua
-- What brain/writing takes and needs; ARGV[2]: the content
local call = require 'storage/call'
local once = require 'storage/once'
local write = require 'brain/writing'

return once(function() return write(call.args, ARGV[2]) end)
