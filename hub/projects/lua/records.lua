-- A project is {key, id, label, capacity, entity?, repo?, require_review?, deleted?}.
-- Missions hold the key, which never changes, so a rename does not rewrite them. A deleted project's record
-- stays, since its closed missions still show its id.
local call = require 'storage/call'
local counters = require 'storage/counters'
local wall = require 'access/wall'

local projects = {
  DEFAULT = 'general',
  RECORDS = call.prefix .. 'projects',      -- hash: key -> record
  KEYS = call.prefix .. 'project-keys',     -- hash: live id -> key
  IDS = call.prefix .. 'project-ids',       -- sorted set of live ids, by spelling
}

local loaded = {}

function projects.deleted_key(id)
  return call.prefix .. 'deleted-projects:' .. id
end

function projects.load(key)
  key = tonumber(key)
  if not loaded[key] then
    local text = redis.call('HGET', projects.RECORDS, key)
    loaded[key] = text and cjson.decode(text) or nil
  end
  return loaded[key]
end

function projects.find(id)
  local key = redis.call('HGET', projects.KEYS, id)
  return key and projects.load(key) or nil
end

-- The project that a call's path names.
function projects.get(id)
  return projects.find(id) or call.refuse(404, 'not_found', 'not_found: there is no project "' .. id .. '"')
end

-- Up to `count` of the ids that the caller may see, from beyond `after`.
function projects.ids(after, count)
  if not call.args.wall then return redis.call('ZRANGE', projects.IDS, '(' .. after, '+', 'BYLEX', 'LIMIT', 0, count) end
  local ids = {}
  for _, key in ipairs(call.args.wall) do
    local project = projects.load(key)
    if not project.deleted and project.id > after then ids[#ids + 1] = project.id end
  end
  table.sort(ids)
  return ids
end

-- The project that a call names in a field.
function projects.chosen(id)
  local project = projects.find(id)
  if project and wall.admits(project.key) then return project end
  local ids = projects.ids('', 1000)
  call.refuse(400, 'unknown_project', 'unknown project "' .. id .. '": pick one that exists, or file a mission titled '
    .. '"Propose project: <label>" in general', {
    projects = ids[1] and ids,
    projects_total = call.args.wall and #ids or redis.call('ZCARD', projects.IDS),
  })
end

-- The keys of every project, live or deleted, whose missions show this id.
function projects.keys_showing(id)
  local keys = redis.call('SMEMBERS', projects.deleted_key(id))
  keys[#keys + 1] = redis.call('HGET', projects.KEYS, id) or nil
  return keys
end

function projects.save(project)
  local text = cjson.encode(project)
  redis.call('HSET', projects.RECORDS, project.key, text)
  return text
end

function projects.list_id(project)
  redis.call('HSET', projects.KEYS, project.id, project.key)
  redis.call('ZADD', projects.IDS, 0, project.id)
end

function projects.unlist_id(project)
  redis.call('HDEL', projects.KEYS, project.id)
  redis.call('ZREM', projects.IDS, project.id)
end

function projects.add(project)
  project.key = counters.next('project')
  projects.list_id(project)
  return projects.save(project)
end

return projects
