#!lua flags=no-writes
-- Answers [path, version] for each file, or null if it cannot be served. A file whose project was renamed is found at
-- its new path.
-- @args access/reader
-- @arg files The spellings of each.
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'
local folders = require 'projects/folders'
local moves = require 'brain/moves'

local found = {}
for at, spellings in ipairs(call.args.files) do
  for each, path in ipairs(spellings) do
    spellings[each] = folders.moved(path) or path
  end
  local path = files.named(spellings)
  moves.must_be_over(path)
  local version = not files.problem(path) and files.version(path)
  found[at] = version and json.array({ cjson.encode(path), string.format('%d', version) }) or 'null'
end
return json.array(found)
