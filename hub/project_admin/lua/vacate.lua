-- Before a project takes the id of a deleted one, this moves the old notes to a folder whose name no project can have.
local plan_move = require 'brain/move'
local projects = require 'projects/records'

-- May refuse. Returns nil if there is nothing to do, or else a function that does it and returns the notes' new folder.
return function(id)
  local deleted = projects.deleted_under(id)
  if not deleted[1] then return nil end
  local name = id .. '@deleted-' .. deleted[#deleted].key
  local move = plan_move('projects/' .. id .. '/', 'projects/' .. name .. '/', 'human')
  return function()
    for _, project in ipairs(deleted) do
      project.folder = name
      projects.save(project)
    end
    return move() and projects.folder(deleted[1]) or nil
  end
end
