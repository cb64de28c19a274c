#!lua flags=allow-oom
-- Advances a batch of the rooms whose deadline has passed. Answers what `due.report` gives.
-- @args boardroom/settings
local chair = require 'boardroom/chair'
local due = require 'storage/due'
local rooms = require 'boardroom/records'

local BATCH = 10

return due.report(due.each(rooms.DEADLINES, BATCH, function(id)
  local room = rooms.load(id)
  if room then
    chair.advance(room)
  else
    rooms.delete({ id = id })
  end
end))
