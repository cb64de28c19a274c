local exam = require 'doctor/exam'
local roster = require 'roster/records'

local checks = {}

function checks.agent(name)
  local agent = cjson.decode(roster.view(name))
  exam.expect(agent.name == name and agent.kind and agent.capabilities and agent.registered_at, 'is not whole')
  exam.expect(exam.score(roster.ORDER, name), 'is missing from the roster')
end

function checks.roster()
  exam.each_member(function(name) exam.expect(roster.has(name), 'lists ' .. name .. ', who has no record') end)
end

return checks
