#!lua
-- One step of a recovery: journals the next files again, as they are now.
-- @args brain/scribe
-- @arg seed Random text, from which the entries' ids are made.
local json = require 'storage/json'
local files = require 'brain/files'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local state = require 'brain/state'

state.must_be_scribe()
-- A file that has yet to move would be written into git at its old path.
if moves.affect('') then return 'true' end
local last, bytes = nil, 0
for _, path in ipairs(files.under('', state.get('resave'), 100)) do
  if bytes > json.BATCH_BYTES then break end
  if not files.problem(path) then
    journal.add(
      { op = 'replace', path = path, author = 'system', message = 'recover ' .. path },
      redis.call('GET', files.key(path))
    )
  end
  last, bytes = path, bytes + files.size(path)
end
state.set('resave', last)
return 'true'
