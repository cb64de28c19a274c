#!lua
-- Renames a project. Answers what `renaming` returns.
-- @args access/writer brain/clashes
-- @arg from Its id.
-- @arg to Its new id.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local plan_renaming = require 'project_admin/renaming'
local projects = require 'projects/records'

return idempotent(function()
  local rename = plan_renaming(projects.get(call.args.from), call.args.to)
  return cjson.encode(rename())
end)
