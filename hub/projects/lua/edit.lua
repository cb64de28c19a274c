#!lua
-- id; change: {label?, capacity?, entity?, repo?, require_review?}, where '' clears a field
local call = require 'storage/call'
local once = require 'storage/once'
local projects = require 'projects/records'
local queue = require 'missions/queue'
local stream = require 'events/stream'

local function changed(project)
  for field, value in pairs(call.args.change) do project[field] = value ~= '' and value or nil end
  return project
end

return once(function()
  local project = changed(projects.get(call.args.id))
  local text = projects.save(project)
  queue.refresh(project.key)
  stream.emit('project.renamed', text)
  return text, project.key
end, function(key)
  return cjson.encode(changed(projects.load(key)))
end)
