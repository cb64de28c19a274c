#!lua
-- Picks one poker to deliver a heartbeat, since all of them hear it. Answers true only to the first that asks.
-- @arg id The subscription's id.
-- @arg delivery The delivery's id.
local call = require 'storage/call'
local pokes = require 'pokes/records'

local args = call.args
local open = pokes.is_active(args.id) and not pokes.is_held(args.id)
return tostring(open and redis.call('SET', call.prefix .. 'poke-beat:' .. args.delivery, 1, 'NX', 'PX', 10000) ~= false)
