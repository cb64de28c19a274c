-- args.wall holds the keys of the projects that the caller may see. Without it, it sees them all.
local call = require 'storage/call'

local wall = {keys = call.args.wall}

function wall.admits(project_key)
  for _, key in ipairs(wall.keys or {}) do
    if key == tonumber(project_key) then return true end
  end
  return not wall.keys
end

return wall
