-- Who has been active lately, so that the hub can tell when nobody will pick a mission up.
-- In an agent's hash, `reach` is {lead?, projects?} as of its last call: whether it leads, and its wall. An ordinary
-- agent has none. `missed` is set while some work is stranded by its silence.
local call = require 'storage/call'
local roster = require 'roster/records'

local presence = {
  -- Sorted set: the agents, and LEADS, whose missions must be looked at again, each scored by how far that has come.
  CHANGES = call.prefix .. 'presence-changes',
  LEADS = '*',
}

local EVERY_PROJECT = 'all'

-- Sorted set: the leads that can see a project, or every project, scored by when they were last seen.
local function leads_key(scope)
  return call.prefix .. 'leads:' .. scope
end

-- The sets of leads that an agent belongs in. `reach` is the stored text, or false.
function presence.lead_keys(reach)
  local keys = {}
  reach = reach and cjson.decode(reach) or {}
  for at, scope in ipairs(reach.lead and (reach.projects or {EVERY_PROJECT}) or {}) do keys[at] = leads_key(scope) end
  return keys
end

local function changed(who)
  redis.call('ZADD', presence.CHANGES, 0, who)
end

local function stop_leading(name, reach)
  for _, key in ipairs(presence.lead_keys(reach)) do
    if redis.call('ZREM', key, name) == 1 then changed(presence.LEADS) end
  end
end

local function callers_reach(capabilities)
  local lead, wall = roster.roles_of_caller(capabilities).lead, call.args.wall
  if not wall then return lead and '{"lead":true}' or false end
  return '{' .. (lead and '"lead":true,' or '') .. '"projects":[' .. table.concat(wall, ',') .. ']}'
end

-- Marks the caller as seen, if it is on the roster. With `within`, in ms, it writes nothing if that was done so lately.
function presence.seen(name, within)
  if not name or name == 'human' then return end
  local key = roster.key(name)
  local last_seen, capabilities, reach, missed = unpack(redis.call('HMGET', key, 'last_seen', 'capabilities', 'reach', 'missed'))
  if not last_seen then return end

  local new_reach = callers_reach(capabilities)
  -- The boss can act under any name, and that says nothing of the agent's own token.
  if new_reach ~= reach and not call.args.grant and call.has_own_token(name) then new_reach = reach end
  if new_reach ~= reach then
    stop_leading(name, reach)
    if new_reach then redis.call('HSET', key, 'reach', new_reach) else redis.call('HDEL', key, 'reach') end
  elseif within and not missed and tonumber(last_seen) > call.now - within then
    return
  end

  redis.call('HSET', key, 'last_seen', call.now)
  if missed then redis.call('HDEL', key, 'missed') end
  if missed or new_reach ~= reach then changed(name) end
  for _, leads in ipairs(presence.lead_keys(new_reach)) do
    if redis.call('ZADD', leads, call.now, name) == 1 then changed(presence.LEADS) end
  end
end

-- To be called before an agent is taken off the roster.
function presence.forget(name)
  stop_leading(name, redis.call('HGET', roster.key(name), 'reach'))
  changed(name)
end

local function can_see(reach, project)
  local wall = reach and cjson.decode(reach).projects
  for _, key in ipairs(wall or {}) do
    if key == project then return true end
  end
  return not wall
end

-- Until when an agent counts as there for work in a project; nil if it does not now. Needs args.silence, in ms.
function presence.of_agent(name, project)
  local last_seen, reach = unpack(redis.call('HMGET', roster.key(name), 'last_seen', 'reach'))
  if not (last_seen and can_see(reach, project)) then return nil end
  if last_seen + call.args.silence > call.now then return last_seen + call.args.silence end
  redis.call('HSET', roster.key(name), 'missed', 'true')
end

-- The same for the leads of a project. Silent ones are dropped from their set, so that their return is noticed.
function presence.of_leads(project)
  local keys = {leads_key(EVERY_PROJECT), leads_key(project)}
  for _, key in ipairs(keys) do
    local last_seen = redis.call('ZRANGE', key, -1, -1, 'WITHSCORES')[2]
    if last_seen and last_seen + call.args.silence > call.now then return last_seen + call.args.silence end
  end
  redis.call('UNLINK', unpack(keys))
end

return presence
