#!lua flags=allow-oom
-- id
local call = require 'storage/call'
local once = require 'storage/once'
local plan_deleting = require 'project_admin/deleting'
local projects = require 'projects/records'

return once(function()
  local delete = plan_deleting(projects.get(call.args.id))
  delete()
  return 'true'
end)
