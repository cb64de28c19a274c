local exam = require 'storage/inspection'
local presence = require 'roster/presence'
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

function checks.seen()
  exam.each_member(function(name)
    local keys = presence.role_keys(redis.call('HGET', roster.key(name), 'reach'))
    exam.expect(keys[exam.key], 'lists ' .. name .. ', who does not have that role there')
  end)
end

checks['presence-changes'] = exam.is_a('zset')

return checks
