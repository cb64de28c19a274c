local counters = require 'storage/counters'
local exam = require 'storage/inspection'
local projects = require 'projects/records'

local checks = {}

function checks.projects()
  exam.expect(projects.find(projects.DEFAULT), 'the project general is missing')
  exam.each_field(function(key)
    local project = projects.load(key)
    exam.expect(project.key <= counters.read('project'), project.id .. ' is beyond the counter')
    local listed = projects.find(project.id) == project and exam.score(projects.IDS, project.id)
    if project.deleted then listed = redis.call('SISMEMBER', projects.deleted_key(project.id), key) == 1 end
    exam.expect(listed, project.id .. ' cannot be found by its id')
  end)
end

local function is_live(id)
  local project = projects.find(id)
  exam.expect(project and project.id == id and not project.deleted, 'lists ' .. id .. ', which is no live project')
end

checks['project-keys'] = function() exam.each_field(is_live) end
checks['project-ids'] = function() exam.each_member(is_live) end

checks['renamed-projects'] = function()
  exam.each_field(function(id, key)
    exam.expect(projects.load(key) and not projects.find(id), 'holds ' .. id .. ', which is no former id')
  end)
end

checks['deleted-projects'] = function(id)
  for _, key in ipairs(redis.call('SMEMBERS', exam.key)) do
    local project = projects.load(key)
    exam.expect(project and project.deleted and project.id == id, 'holds ' .. key .. ', which is no deleted project')
  end
end

return checks
