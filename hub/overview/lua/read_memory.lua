#!lua flags=no-writes
-- Answers {used, limit, past: the names of the shares that Redis has passed}.
local memory = require 'storage/memory'

local used, limit = memory.read()
local past = {}
for level in pairs(memory.SHARES) do
  past[level] = memory.is_past(level) or nil
end
return cjson.encode({ used = used, limit = limit, past = past })
