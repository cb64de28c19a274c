-- The roster's keys, and how each is checked and exported: see `storage/inspection`.
local counters = require 'storage/counters'
local inspection = require 'storage/inspection'
local presence = require 'roster/presence'
local profiles = require 'roster/profiles'
local roster = require 'roster/records'

local function each_agent_key(add)
  for _, name in ipairs(redis.call('ZRANGE', roster.ORDER, 0, -1)) do
    add(roster.key(name))
  end
end

local function each_role_key(add)
  each_agent_key(function(agent_key)
    for key in pairs(presence.role_keys(redis.call('HGET', agent_key, 'reach'))) do
      add(key)
    end
  end)
end

local function check_agent(name)
  local agent = cjson.decode(roster.view(name))
  inspection.expect(agent.name == name and agent.kind and agent.capabilities and agent.registered_at, 'is not whole')
  inspection.expect(inspection.score(roster.ORDER, name), 'is missing from the roster', function()
    redis.call('ZADD', roster.ORDER, counters.next('agent'), name)
  end)
  local profile = presence.profile(name)
  inspection.expect(not profile or inspection.score(profiles.KEY, profile), 'is missing from the profiles', function()
    presence.has_changed(name)
  end)
end

local function check_profiles()
  inspection.each_member(function(member)
    local name = member:match('\n(.*)')
    inspection.expect(presence.profile(name) == member, 'has other skills for ' .. name, inspection.drop_member(member))
  end)
end

local function check_roster()
  inspection.each_member(function(name, position)
    inspection.is_counted('agent', position, name)
    inspection.expect(roster.has(name), 'lists ' .. name .. ', who has no record', inspection.drop_member(name))
  end)
end

local function check_seen()
  inspection.each_member(function(name)
    local keys = presence.role_keys(redis.call('HGET', roster.key(name), 'reach'))
    inspection.expect(
      keys[inspection.key],
      'lists ' .. name .. ', who does not have that role there',
      inspection.drop_member(name)
    )
  end)
end

return {
  agent = { export = 'copy', check = check_agent, keys = each_agent_key },
  roster = { export = 'copy', index = 'zset', check = check_roster },
  profiles = { export = 'copy', index = 'zset', check = check_profiles },
  seen = { export = 'copy', index = 'zset', check = check_seen, keys = each_role_key },
  ['presence-changes'] = { export = 'copy', check = inspection.is_a('zset') },
}
