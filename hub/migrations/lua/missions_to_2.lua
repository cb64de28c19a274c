#!lua flags=allow-oom
-- Brings a batch of missions from format 1 to 2.
-- @args migrations/progress
-- @arg last The batch's last number.
-- @arg images By number, [{by, spellings}] of the images that a mission's artifacts cite.
local call = require 'storage/call'
local credentials = require 'access/credentials'
local counters = require 'storage/counters'
local attachments = require 'missions/attachments'
local dependencies = require 'missions/dependencies'
local files = require 'brain/files'
local index = require 'missions/index'
local log = require 'missions/log'
local missions = require 'missions/records'
local progress = require 'migrations/progress'
local projects = require 'projects/records'
local queue = require 'missions/queue'
local statuses = require 'missions/statuses'

local args = call.args

-- Format 1 did not say why a mission was blocked, so this reads it from the log line that parked it.
local function explain_block(mission)
  local _, by, note = unpack(cjson.decode(log.line(mission.number, mission.ask) or '[]'))
  if mission.poisoned then
    mission.blocked_for = 'poisoned'
  elseif by == 'system' and note:find('^depends on t%-') then
    mission.blocked_for = 'dependency'
  elseif by == 'human' then
    mission.blocked_for = 'stopped'
  else
    mission.blocked_for = statuses.is_hand_over(note) and 'hand_over' or 'question'
  end
  if mission.blocked_for == 'stopped' and mission.holder then
    mission.stop = { holder = mission.holder, by = by, status = 'blocked', line = mission.ask }
  end
end

local tokens

-- Whether an author can read a project's folder. Nil if that is unknown, since its token may have been revoked.
local function can_read(author, project)
  tokens = tokens or redis.call('HVALS', credentials.TOKENS)
  if not credentials.has_own_token(author) then return author == 'human' or counters.read('token') == #tokens or nil end
  for _, text in ipairs(tokens) do
    local token = text:find(cjson.encode(author), 1, true) and cjson.decode(text)
    for _, key in ipairs(token and token.agent == author and (token.projects or { project.key }) or {}) do
      if key == project.key then return true end
    end
  end
  return false
end

-- The project whose folder holds a cited image; false if it is tied to no project; nil if it must not be shown. When an
-- image was missing, format 1 looked for it in the mission's own project, in case that had been renamed.
local function project_of(mission, image)
  local own, id, rest = projects.load(mission.project), projects.split(image.spellings[1])
  if not id or id == own.id then return id and own or false end
  local named = projects.of_folder(id)
  if files.version(files.named(image.spellings)) and can_read(image.by, named or {}) ~= false then
    return named or false
  end
  local is_in_own = files.version(projects.folder(own) .. rest)
  if named and can_read(image.by, named) and not (is_in_own and can_read(image.by, own)) then return named end
  return can_read(image.by, own) and own or nil
end

-- Format 1 kept all the items, and all the artifacts, in one field each. An import has split them already.
local function split_attachments(mission)
  local items, artifacts = missions.field(mission, 'items'), missions.field(mission, 'artifacts')
  if items or artifacts then
    local whole = { items = items and cjson.decode(items), artifacts = artifacts and cjson.decode(artifacts) }
    missions.store(mission, attachments.restore(mission, whole))
    redis.call('HDEL', missions.key(mission.number), 'items', 'artifacts')
  end
end

local function count_undecided(mission)
  local count = 0
  for position = 1, mission.items_total or 0 do
    if attachments.verdict(mission, position).verdict == 'proposed' then count = count + 1 end
  end
  return count > 0 and count or nil
end

local function upgrade(mission)
  if mission.items_total or mission.artifacts_total then split_attachments(mission) end
  local images = {}
  for _, image in ipairs(args.images[tostring(mission.number)] or {}) do
    local project = project_of(mission, image)
    if project ~= nil then
      images[#images + 1] = { spellings = image.spellings, project = project and project.key or nil }
    end
  end
  local is_open = not statuses[mission.status].closed
  local leaves_the_pool = mission.status == 'queued' and queue.lane(mission) ~= queue.POOL
  local has_more_to_say = images[1] or mission.items_total or statuses[mission.status].parked
  if not (has_more_to_say or leaves_the_pool or (is_open and mission.waiting_on)) then return end

  if leaves_the_pool then
    redis.call('ZREM', queue.key(mission.project, queue.POOL), mission.number)
    queue.refresh(mission.project)
    index.update(mission, nil, index.placement(mission))
  end
  if is_open then
    mission.waiting_on, mission.failed_on = dependencies.unfinished(mission)
  end
  if mission.status == 'blocked' then explain_block(mission) end
  mission.undecided = count_undecided(mission)
  mission.poisoned, mission.has_images = nil, images[1] and true
  missions.save(mission, { images = images[1] and cjson.encode(images) })
  -- Frees a mission that was left blocked although its dependency had been reopened.
  dependencies.park_or_release(mission)
end

return progress.batch(function(after)
  for number = after + 1, args.last do
    local mission = missions.load(number)
    if mission then upgrade(mission) end
  end
  return args.last < counters.read('mission') and args.last or nil
end)
