#!lua flags=allow-oom
-- Deletes a file.
-- @args access/writer
-- @arg spellings The spellings of its path: see `names`.
-- @arg if_version? Refuse unless the file is at this version.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local announce = require 'brain/announce'
local files = require 'brain/files'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local state = require 'brain/state'

return idempotent(function()
  state.must_be_open()
  local path, author = files.named(call.args.spellings), call.args.agent
  moves.must_be_over(path)
  if not files.version(path) then call.refuse(404, 'not_found', 'not_found: the brain has no ' .. path) end
  files.must_be_at(path, call.args.if_version)
  files.remove(path)
  journal.add({ op = 'delete', path = path, author = author, message = 'delete ' .. path }, '')
  announce({ file = path, author = author, deleted = true })
  return 'true'
end)
