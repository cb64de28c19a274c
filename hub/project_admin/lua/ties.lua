#!lua flags=no-writes
-- Counts what a rename, or else a deletion, would touch. It refuses whatever that call would refuse.
-- @args access/reader brain/clashes
-- @arg id The project's id.
-- @arg new_id? Its new id, for a rename.
local call = require 'storage/call'
local index = require 'missions/index'
local moves = require 'brain/moves'
local names = require 'brain/names'
local plan_deleting = require 'project_admin/deleting'
local plan_renaming = require 'project_admin/renaming'
local pokes = require 'pokes/records'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'

local project, new_id = projects.get(call.args.id), call.args.new_id
if new_id then
  plan_renaming(project, new_id)
else
  plan_deleting(project)
end

local function notes(id)
  local folder = 'projects/' .. id .. '/'
  moves.must_be_over(folder)
  return names.count_under(folder)
end

local subscriptions = 0
for _, id in ipairs(redis.call('SMEMBERS', pokes.IDS)) do
  if tonumber(pokes.field(id, 'project') or 0) == project.key then subscriptions = subscriptions + 1 end
end

return cjson.encode({
  missions = index.count(project.key, statuses.ALL),
  notes = notes(project.id),
  old_notes = new_id and projects.deleted_under(new_id)[1] and notes(new_id) or 0,
  pokes = subscriptions,
})
