-- The boss can pause a project, an agent or the whole hub. No claim then succeeds there.
local call = require 'storage/call'
local counters = require 'storage/counters'
local projects = require 'projects/records'
local roster = require 'roster/records'

-- A counter: 1 while the hub is paused.
local pauses = { OF_THE_HUB = 'paused' }

function pauses.of_hub()
  return counters.read(pauses.OF_THE_HUB) == 1
end

-- Why this agent can claim nothing, or nil.
function pauses.of_agent(name)
  if pauses.of_hub() then return 'hub_paused' end
  return redis.call('HEXISTS', roster.key(name), 'paused') == 1 and 'agent_paused' or nil
end

-- With the code that every client knows as the end of its shift.
function pauses.refuse(reason, interest)
  call.refuse(409, 'all_busy', 'all_busy', { reason = reason, interest = interest })
end

function pauses.must_allow(name, project_key)
  local reason = pauses.of_agent(name) or projects.load(project_key).paused and 'project_paused'
  if reason then pauses.refuse(reason) end
end

return pauses
