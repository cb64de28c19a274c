#!lua flags=no-writes
-- A batch of [position, agent] in the order they joined.
-- @arg after A position.
-- @arg count How many are wanted.
-- @arg only? The one name to list.
local call = require 'storage/call'
local json = require 'storage/json'
local roster = require 'roster/records'

local args = call.args
local flat
if args.only then
  local position = redis.call('ZSCORE', roster.ORDER, args.only)
  flat = position and tonumber(position) > tonumber(args.after) and { args.only, position } or {}
else
  flat =
    redis.call('ZRANGE', roster.ORDER, '(' .. args.after, '+inf', 'BYSCORE', 'LIMIT', 0, args.count + 1, 'WITHSCORES')
end

local positions, names = {}, {}
for at = 1, #flat, 2 do
  positions[#positions + 1], names[flat[at + 1]] = flat[at + 1], flat[at]
end
return json.batch(positions, args.count, function(position)
  return json.array({ position, roster.view(names[position]) })
end)
