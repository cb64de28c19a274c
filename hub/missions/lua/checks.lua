local attachments = require 'missions/attachments'
local counters = require 'storage/counters'
local dependencies = require 'missions/dependencies'
local exam = require 'storage/inspection'
local index = require 'missions/index'
local missions = require 'missions/records'
local projects = require 'projects/records'
local queue = require 'missions/queue'
local statuses = require 'missions/statuses'

local checks = {}
local expect = exam.expect

local function is_coherent(mission)
  local status, project = statuses[mission.status], projects.load(mission.project)
  expect(mission.number <= counters.read('mission'), 'is beyond the counter, so its id would be reused')
  expect(project and (status.closed or not project.deleted), 'has no project')
  expect(not status.leased or (mission.assignee and mission.lease_until), 'is ' .. mission.status .. ' without a lease')
  expect(status.leased or not mission.lease_until, 'has a lease while ' .. mission.status)
  expect(mission.status ~= 'queued' or not mission.assignee, 'is queued with an assignee')
  expect(mission.status == 'queued' or not mission.reserved_for, 'is reserved while ' .. mission.status)
  expect(mission.status == 'queued' or mission.status == 'review' or not mission.stranded, 'is stranded while ' .. mission.status)
  expect(not status.parked == not mission.links, 'has the wrong links for ' .. mission.status)
  expect((mission.status == 'blocked') == (mission.blocked_for ~= nil), 'is wrong about why, or whether, it is blocked')
  expect(not (status.leased and mission.stop and mission.stop.holder == mission.assignee), 'is held by an agent that was stopped')
  local parent = missions.load(mission.parent)
  expect(not parent or parent.is_parent, 'has a parent that does not know it')
  if not (status.closed or dependencies.untold(mission)[1]) then
    local unfinished, failed = dependencies.unfinished(mission)
    expect(cjson.encode(unfinished) == cjson.encode(mission.waiting_on), 'waits on the wrong missions')
    expect(cjson.encode(failed) == cjson.encode(mission.failed_on), 'is wrong about which dependencies failed')
    expect(not failed or mission.status ~= 'queued', 'waits for ever on a mission that did not end done')
    expect(failed or mission.blocked_for ~= 'dependency', 'is parked for a dependency that has not failed')
  end
  expect(missions.part(mission, 'body'), 'has no brief')
  expect(not mission.has_images == not missions.part(mission, 'images'), 'is wrong about whether it cites images')
  for _, kind in ipairs(attachments.KINDS) do
    local stored = redis.call('LLEN', attachments.key(kind, mission.number))
    expect(stored == (mission[kind .. '_total'] or 0), 'has another number of ' .. kind .. ' than its record says')
    expect(stored == 0 or mission[kind .. '_bytes'], 'does not know the size of its ' .. kind)
  end
end

function checks.mission(number)
  local mission = missions.load(number)
  if not expect(mission, 'has no record') then return end
  is_coherent(mission)
  for key, score in pairs(index.places(mission)) do
    expect(exam.score(key, number) == score, 'is missing from, or misplaced in, ' .. key)
  end
  expect(redis.call('HGET', index.VIEWS, mission.view_token) == number, 'cannot be found by its view token')
  for _, kind in ipairs(index.LINK_KINDS) do
    local token = mission.links and mission.links[kind]
    expect(not token or redis.call('HGET', index.LINKS, token) == number, 'cannot be found by its ' .. kind .. ' link')
  end
end

function checks.log(number)
  expect(missions.load(number), 'belongs to no mission')
  exam.is_a('list')()
end

checks.items, checks.artifacts = checks.log, checks.log
checks.untold = exam.is_a('zset')

local function holds_its_own()
  exam.each_member(function(number)
    local mission = missions.load(number)
    expect(mission and index.places(mission)[exam.key], 'holds t-' .. number .. ', which does not belong here')
  end)
end

for _, family in ipairs({
  'by-status', 'by-project', 'by-assignee', 'by-reservation', 'by-parent', 'dependants',
  'slots', 'leases', 'lapses', 'delays', 'rechecks', 'goals', 'left-for-later',
}) do
  checks[family] = holds_its_own
end

local function has_right_heads(project, lane)
  local best = queue.best(queue.key(project, lane))
  expect(exam.score(queue.heads_key(lane), project) == best, 'project ' .. project .. ' has the wrong head')
  if queue.READY[lane] then
    local offered = best and queue.has_room(project) and best or nil
    expect(exam.score(queue.READY[lane], project) == offered, 'project ' .. project .. ' is wrongly offered or withheld')
  end
end

function checks.queue(rest)
  holds_its_own()
  has_right_heads(rest:match('^(%d+):(.*)$'))
end

function checks.heads(lane)
  exam.each_member(function(project) has_right_heads(project, lane) end)
end

function checks.ready()
  checks.heads(queue.POOL)
end

checks['ready-goals'] = function()
  checks.heads(queue.GOALS)
end

function checks.views()
  exam.each_field(function(token, number)
    local mission = missions.load(number)
    expect(mission and mission.view_token == token, 'holds a token that t-' .. number .. ' does not have')
  end)
end

checks['used-link'] = exam.expires

function checks.links()
  exam.each_field(function(token, number)
    local links = (missions.load(number) or {}).links or {}
    expect(links.approve == token or links.sendback == token or links.answer == token,
      'holds a link that t-' .. number .. ' does not have')
  end)
end

return checks
