#!lua flags=no-writes
-- A batch of projects in the order of their ids, each with its counts.
-- @args access/reader
-- @arg after An id, or ''.
-- @arg count How many are wanted.
local call = require 'storage/call'
local json = require 'storage/json'
local index = require 'missions/index'
local projects = require 'projects/records'
local queue = require 'missions/queue'
local statuses = require 'missions/statuses'

local args = call.args
local ids = projects.ids(args.after, args.count + 1)

return json.batch(ids, args.count, function(id)
  local project = projects.find(id)
  project.open = index.count(project.key, statuses.OPEN)
  project.tasks = project.open + index.count(project.key, statuses.CLOSED)
  project.slots_used = queue.slots_used(project.key)
  return cjson.encode(project)
end)
