#!lua flags=no-writes
-- For the doctor: a batch of [an index's name, how many archived missions it should count].
-- @arg after The position of the last key of outlines that was counted, or -1.
local call = require 'storage/call'
local json = require 'storage/json'
local archive = require 'missions/archive'
local index = require 'missions/index'
local ledger = require 'sql/ledger'

local position, counts, texts = call.args.after + 1, {}, {}
for number = position * archive.IN_A_KEY, (position + 1) * archive.IN_A_KEY - 1 do
  local outline = archive.outline(number)
  for _, key in ipairs(outline and archive.counted_in(outline) or {}) do
    counts[key] = (counts[key] or 0) + 1
  end
end
for key, count in pairs(counts) do
  texts[#texts + 1] = cjson.encode({ index.name_of(key), count })
end
local more = (position + 1) * archive.IN_A_KEY <= ledger.number('highest')
return json.object({ records = json.array(texts), more = tostring(more), last = position })
