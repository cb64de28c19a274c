-- Which skills the roster has, and for which projects. An agent's profile is its skills and its wall. Agents that are
-- alike share one, so a large fleet has few, and an agent that comes or goes seldom changes what the roster can do.
local call = require 'storage/call'

local profiles = {
  -- A sorted set, by spelling, of `<skills, with tabs>\r<projects' keys, with commas>\n<name>`.
  KEY = call.prefix .. 'profiles',
  -- Past this many profiles, the hub no longer works out which skills are missing.
  MOST = 1000,
}

-- `skills` and `reach` are the agent's stored texts, or false. Nil for an agent with no skills.
local function profile_of(skills, reach)
  skills = skills and cjson.decode(skills) or {}
  local projects = reach and cjson.decode(reach).projects or {}
  return skills[1] and table.concat(skills, '\t') .. '\r' .. table.concat(projects, ',')
end

function profiles.member(name, skills, reach)
  local profile = profile_of(skills, reach)
  return profile and profile .. '\n' .. name
end

local function has_one_agent(member)
  local profile = member:match('^[^\n]*')
  return redis.call('ZLEXCOUNT', profiles.KEY, '[' .. profile .. '\n', '(' .. profile .. '\11') == 1
end

-- Either member may be nil. Returns whether a profile has appeared or gone.
function profiles.replace(old, new)
  if old == new then return false end
  local has_gone = old and has_one_agent(old)
  if old then redis.call('ZREM', profiles.KEY, old) end
  if new then redis.call('ZADD', profiles.KEY, 0, new) end
  return has_gone or new and has_one_agent(new) or false
end

-- By skill: the profiles that have it, each as {skills: a set, projects?: keys}. Nil if there are too many.
function profiles.by_skill()
  local by_skill, from = {}, '-'
  for _ = 0, profiles.MOST do
    local member = redis.call('ZRANGE', profiles.KEY, from, '+', 'BYLEX', 'LIMIT', 0, 1)[1]
    if not member then return by_skill end
    call.spend(#member + 256)
    local skills, projects = member:match('^([^\r]*)\r([^\n]*)')
    local profile = { skills = {}, projects = projects ~= '' and cjson.decode('[' .. projects .. ']') or nil }
    for skill in skills:gmatch('[^\t]+') do
      profile.skills[skill], by_skill[skill] = true, by_skill[skill] or {}
      table.insert(by_skill[skill], profile)
    end
    from = '[' .. skills .. '\r' .. projects .. '\11'
  end
end

return profiles
