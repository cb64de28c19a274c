-- Checks paths under projects/, since a project may have been renamed, or its id reused, without the caller knowing.
local call = require 'storage/call'
local projects = require 'projects/records'
local wall = require 'access/wall'

local folders = {}

-- Where a path is now, if its project has been renamed.
function folders.moved(path)
  local id, rest = projects.split(path)
  local project = id and projects.renamed_from(id)
  return project and not project.deleted and wall.admits(project.key) and projects.folder(project) .. rest or nil
end

function folders.must_be_within_the_wall(path)
  local id = call.args.wall and projects.split(path)
  local project = id and projects.find(id)
  if id and not (project and wall.admits(project.key)) then
    call.refuse(403, 'forbidden', 'projects/' .. id .. "/ is not the folder of one of this token's projects")
  end
end

function folders.must_be_writable(path)
  local moved, id = folders.moved(path), projects.split(path)
  if moved then
    call.refuse(
      409,
      'project_renamed',
      'the project "' .. id .. '" has been renamed; write to ' .. moved,
      { file = moved }
    )
  end
  folders.must_be_within_the_wall(path)
end

return folders
