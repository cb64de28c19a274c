#!lua flags=allow-oom
-- Deletes a project that has no open mission.
-- @args access/writer
-- @arg id The project's id.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local plan_deleting = require 'project_admin/deleting'
local projects = require 'projects/records'

return idempotent(function()
  local delete = plan_deleting(projects.get(call.args.id))
  delete()
  return 'true'
end)
