#!lua flags=allow-oom
-- Puts a batch of the rounds that wait for a critic in the queue of reviews.
-- @args migrations/progress
local index = require 'missions/index'
local missions = require 'missions/records'
local progress = require 'migrations/progress'

local BATCH = 100
local PARKED =
  { index.by_status('review', 'critic'), index.by_status('blocked', 'critic'), index.by_status('blocked', 'boss') }

return progress.batch(function(after)
  local numbers = index.merge(PARKED, after, BATCH)
  for _, number in ipairs(numbers) do
    local is_readable, mission = pcall(missions.load, number)
    if is_readable and mission then index.update(mission, nil, index.placement(mission)) end
  end
  return numbers[BATCH]
end)
