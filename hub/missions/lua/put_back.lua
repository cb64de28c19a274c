#!lua flags=allow-oom
-- Makes an archived mission live again from its gathered parts, unless that has been done since it was read.
-- @args missions/returning
-- @arg record Its record.
-- @arg sizes How many entries or fields each part must have.
local call = require 'storage/call'
local archive = require 'missions/archive'
local returning = require 'missions/returning'

local args = call.args
local outline = archive.outline(args.number)
if not (outline and outline.stamp == args.stamp) then
  returning.drop()
elseif returning.is_ready(args.record, args.sizes) then
  returning.finish(args.record)
end
return 'true'
