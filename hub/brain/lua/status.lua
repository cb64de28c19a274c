#!lua flags=no-writes
-- How the brain and its scribe are doing.
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'
local journal = require 'brain/journal'
local state = require 'brain/state'

local _, oldest = journal.next()
return json.object({
  recent = state.get('recent') or '[]',
  files = redis.call('ZCARD', files.PATHS),
  bytes = state.number('bytes'),
  pending = redis.call('XLEN', journal.KEY),
  lag_ms = oldest and call.now - cjson.decode(oldest).ts or 0,
  scribe = tostring(state.has_scribe()),
  problem = cjson.encode(state.get('problem') or cjson.null),
  push_problem = cjson.encode(state.get('push_problem') or cjson.null),
})
