#!lua flags=allow-oom
-- Deletes, or only counts, those of a batch of closed missions that closed before a time.
-- Answers {counts, examples: [{id, status, title}], kept, closed_before, last?}; there is no `last` at the end.
-- If archived missions may belong in the batch, it is refused with the question for the database (see
-- `filters.candidates`), and is then run again with the `numbers` from both stores.
-- @args access/writer missions/lending
-- @arg filter {status, project?}
-- @arg closed_before? A time, in ms.
-- @arg older_than Or else an age, in ms.
-- @arg after A mission's number.
-- @arg numbers? The missions to look at.
-- @arg more? Others come after those.
-- @arg dry_run Only count them.
-- @arg examples How many to name.
local call = require 'storage/call'
local idempotent = require 'storage/idempotent'
local text = require 'storage/text'
local deletion = require 'pruning/deletion'
local filters = require 'missions/filter'
local missions = require 'missions/records'
local projects = require 'projects/records'
local statuses = require 'missions/statuses'
local stream = require 'events/stream'

local BATCH, TITLE_BYTES = 200, 80
local args = call.args

-- A mission under an open goal is kept, since the goal's progress is counted from the missions under it.
local function is_needed(mission)
  local parent = missions.load(mission.parent)
  return deletion.obstacle(mission) or (parent and not statuses[parent.status].closed)
end

-- Emits one event for each project rather than for each mission, which would flood the receivers of pokes.
local function announce(by_project)
  for key, numbers in pairs(by_project) do
    local project = projects.load(key)
    project.pruned = numbers
    stream.emit('project.pruned', cjson.encode(project))
  end
end

local function candidates(closed_before)
  local numbers, question = filters.candidates(args.filter, args.after, BATCH)
  if not question then return numbers end
  question.count, question.closed_before = BATCH, closed_before
  call.refuse(503, 'some_archived', 'some_archived', { question = question })
end

-- By number: each mission, false if it is gone, and nil if it is damaged. This may refuse, so it comes before any
-- write.
local function readable(numbers)
  local found = {}
  for _, number in ipairs(numbers) do
    local is_readable, mission = pcall(missions.load, number)
    if is_readable then found[number] = mission or missions.find(number) or false end
  end
  return found
end

return idempotent(function()
  if args.filter.project and not projects.keys_meant_by(args.filter.project)[1] then
    projects.chosen(args.filter.project)
  end
  local batch =
    { counts = {}, examples = {}, kept = 0, closed_before = args.closed_before or call.now - args.older_than }
  local numbers, by_project = args.numbers or candidates(batch.closed_before), {}
  local found = readable(numbers)
  for _, number in ipairs(numbers) do
    local is_readable, mission = found[number] ~= nil, found[number]
    local is_old = is_readable
      and mission
      and filters.matches(args.filter, mission)
      and (mission.moved_at or mission.created_at) <= batch.closed_before
    if not is_readable or (is_old and is_needed(mission)) then
      batch.kept = batch.kept + 1
    elseif is_old then
      batch.counts[mission.status] = (batch.counts[mission.status] or 0) + 1
      if #batch.examples < args.examples then
        table.insert(
          batch.examples,
          { id = 't-' .. number, status = mission.status, title = text.cut(mission.title, TITLE_BYTES) }
        )
      end
      if not args.dry_run then
        deletion.delete(mission, true)
        by_project[mission.project] = by_project[mission.project] or {}
        table.insert(by_project[mission.project], number)
      end
    end
  end
  announce(by_project)
  batch.last = args.more and numbers[#numbers] or numbers[BATCH]
  return cjson.encode(batch)
end)
