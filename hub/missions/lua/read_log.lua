#!lua flags=no-writes
-- A batch of a mission's log lines.
-- number; start, stop: positions from 0, the second excluded
local call = require 'storage/call'
local json = require 'storage/json'
local log = require 'missions/log'

local STEP = 25
local args = call.args

local lines, bytes = {}, 0
for start = args.start, math.min(args.stop, args.start + 2000) - 1, STEP do
  for _, line in ipairs(redis.call('LRANGE', log.key(args.number), start, math.min(start + STEP, args.stop) - 1)) do
    lines[#lines + 1] = line
    bytes = bytes + #line
  end
  if bytes > json.BATCH_BYTES then break end
end
return json.array(lines)
