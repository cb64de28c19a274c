#!lua
-- Answers what `renaming` returns.
-- from, to: project ids
local call = require 'storage/call'
local once = require 'storage/once'
local plan_renaming = require 'project_admin/renaming'
local projects = require 'projects/records'

return once(function()
  local rename = plan_renaming(projects.get(call.args.from), call.args.to)
  return cjson.encode(rename())
end)
