#!lua flags=no-writes
-- Reads a file. Answers its path, its version and its content.
-- @arg spellings The spellings of its path: see `names`.
local call = require 'storage/call'
local files = require 'brain/files'
local folders = require 'projects/folders'
local moves = require 'brain/moves'
local state = require 'brain/state'

state.must_be_open()
local path = files.named(call.args.spellings)
moves.must_be_over(path)
local version = files.version(path)
if not version then
  local moved = folders.moved(path)
  call.refuse(
    404,
    'not_found',
    'not_found: the brain has no ' .. path .. (moved and '; its project was renamed, so try ' .. moved or '')
  )
end
files.must_be_servable(path)
return { path, version, redis.call('GET', files.key(path)) }
