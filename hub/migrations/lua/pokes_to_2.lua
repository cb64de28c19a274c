#!lua flags=allow-oom
-- Ties each subscription to the project that its filter names.
local pokes = require 'pokes/records'
local progress = require 'migrations/progress'

return progress.batch(pokes.follow_projects)
