#!lua flags=allow-oom
-- Lists each open room under who opened it.
-- @args migrations/progress
local progress = require 'migrations/progress'
local rooms = require 'boardroom/records'

local BATCH = 100

return progress.batch(function(done)
  local ids = redis.call('ZRANGE', rooms.DEADLINES, done, done + BATCH - 1)
  for _, id in ipairs(ids) do
    local room = rooms.load(id)
    if room and room.project then rooms.note_opener(room) end
  end
  return #ids == BATCH and done + BATCH or nil
end)
