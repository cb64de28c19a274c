#!lua
-- Adds the blobs to one part of a mission that is returning: entries of a list, or the names and texts of fields.
-- @args missions/returning
-- @arg part mission, log, items or artifacts
-- @arg start The position of the first entry.
-- @arg level How full Redis may be: see `access/space`.
local call = require 'storage/call'
local returning = require 'missions/returning'
local space = require 'access/space'

local KEPT_MS = 60000
local args = call.args

space.must_have(args.level)
if returning.size(args.part) == args.start then
  redis.call(args.part == 'mission' and 'HSET' or 'RPUSH', returning.key(args.part), unpack(ARGV, 2))
end
for _, part in ipairs(returning.PARTS) do
  redis.call('PEXPIRE', returning.key(part), KEPT_MS)
end
return 'true'
