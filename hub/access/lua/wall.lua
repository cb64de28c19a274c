-- Whether the caller may see a project. A token's wall lists the projects that it may see; with no wall, it sees all.
local call = require 'storage/call'

local wall = {}

function wall.admits(project_key)
  if not call.args.wall then return true end
  for _, key in ipairs(call.args.wall) do
    if key == tonumber(project_key) then return true end
  end
  return false
end

return wall
