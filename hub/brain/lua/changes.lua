#!lua flags=no-writes
-- The files that changed after a version, as {changed: [[path, version]], total: how many files the brain has}.
-- @arg after A version.
-- @arg count How many are wanted.
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'
local moves = require 'brain/moves'
local state = require 'brain/state'

state.must_be_open()
moves.must_be_over()
local flat = redis.call(
  'ZRANGE',
  files.VERSIONS,
  string.format('(%d', call.args.after),
  '+inf',
  'BYSCORE',
  'LIMIT',
  0,
  call.args.count,
  'WITHSCORES'
)
local changed = {}
for at = 1, #flat, 2 do
  changed[#changed + 1] = json.array({ cjson.encode(flat[at]), flat[at + 1] })
end
return json.object({ changed = json.array(changed), total = redis.call('ZCARD', files.VERSIONS) })
