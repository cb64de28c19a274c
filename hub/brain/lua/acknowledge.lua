#!lua flags=allow-oom
-- Drops the oldest journal entries, as far as the scribe has committed them to git and up to a batch of bytes. Answers
-- the op and path of each.
-- @args brain/scribe
-- @arg ids The ids of entries, in the order of their commits.
local call = require 'storage/call'
local json = require 'storage/json'
local journal = require 'brain/journal'
local state = require 'brain/state'

state.must_be_scribe()
local committed, dropped, freed = {}, {}, 0
for _, id in ipairs(call.args.ids) do
  committed[id] = true
end

local at, text, content
while #dropped < #call.args.ids and freed < json.BATCH_BYTES do
  at, text, content = journal.next(at)
  local entry = at and cjson.decode(text)
  if not (entry and committed[entry.id]) then break end
  local subject = journal.subject(entry)
  if redis.call('HINCRBY', journal.PENDING, subject, -1) <= 0 then redis.call('HDEL', journal.PENDING, subject) end
  dropped[#dropped + 1] = json.array({ cjson.encode(entry.op), cjson.encode(entry.path) })
  freed = freed + journal.cost(text, content)
end
local left = redis.call('XLEN', journal.KEY) - #dropped
if left > 0 then
  redis.call('XTRIM', journal.KEY, 'MAXLEN', left)
else
  redis.call('DEL', journal.KEY)
end
state.add('journal_bytes', -freed)
return json.array(dropped)
