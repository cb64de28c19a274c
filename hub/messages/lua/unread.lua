#!lua flags=no-writes
-- A batch of the times of the boss's unread messages, oldest first.
-- @arg names The names that mean the boss.
-- @arg after The time from which they are unread.
local call = require 'storage/call'
local json = require 'storage/json'
local messages = require 'messages/records'

local BATCH = 100
local after = string.format('(%d', call.args.after)

-- A box also holds what its name has sent, so each message has to be looked at.
local found, is_his_name = {}, {}
for _, name in ipairs(call.args.names) do
  is_his_name[name] = true
  local flat = redis.call('ZRANGE', messages.box(name), after, '+inf', 'BYSCORE', 'LIMIT', 0, BATCH + 1, 'WITHSCORES')
  for at = 1, #flat, 2 do
    found[tonumber(flat[at + 1])] = flat[at]
  end
end
local times = {}
for time in pairs(found) do
  times[#times + 1] = time
end
table.sort(times)

local unread, seen, bytes = {}, 0, 0
while seen < math.min(#times, BATCH) and bytes < json.BATCH_BYTES do
  seen = seen + 1
  local text = messages.text(found[times[seen]])
  local message = cjson.decode(text)
  bytes = bytes + #text
  if is_his_name[message.to] and message.from ~= 'human' then unread[#unread + 1] = cjson.encode(message.ts) end
end
return json.object({
  records = json.array(unread),
  more = tostring(seen < #times),
  last = seen > 0 and cjson.encode(times[seen]),
})
