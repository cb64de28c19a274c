#!lua flags=no-writes
-- Answers {archived, moves, last}: how many missions have left Redis, how often one has left or returned, and the last
-- number given.
local counters = require 'storage/counters'
local index = require 'missions/index'
local ledger = require 'sql/ledger'
local statuses = require 'missions/statuses'

local archived = 0
for _, status in ipairs(statuses.CLOSED) do
  for _, gate in ipairs(statuses.GATES) do
    archived = archived + index.archived(index.by_status(status, gate))
  end
end
return cjson.encode({ archived = archived, moves = ledger.number('moves'), last = counters.read('mission') })
