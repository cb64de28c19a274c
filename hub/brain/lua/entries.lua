#!lua flags=no-writes
-- The oldest entries of the journal, each followed by its content.
-- @arg commit The scribe's HEAD. If a failover has lost the record of it, the entries may be in git already.
local call = require 'storage/call'
local json = require 'storage/json'
local journal = require 'brain/journal'
local state = require 'brain/state'

if state.get('commit') ~= call.args.commit then call.refuse(409, 'record_lost', 'Redis has lost the last record') end

local flat, bytes = {}, 0
local at, text, content
while #flat < 2 * 250 and bytes < json.BATCH_BYTES do
  at, text, content = journal.next(at)
  if not at then break end
  flat[#flat + 1] = text
  flat[#flat + 1] = content
  bytes = bytes + #text + #content
end
return flat
