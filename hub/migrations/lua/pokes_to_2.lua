#!lua flags=allow-oom
-- Ties each subscription to the project that its filter names, even a deleted one.
-- @args migrations/progress
local pokes = require 'pokes/records'
local progress = require 'migrations/progress'
local projects = require 'projects/records'

return progress.batch(function()
  for _, id in ipairs(redis.call('SMEMBERS', pokes.IDS)) do
    pokes.tie_to_project(id, false, projects.of_folder)
  end
end)
