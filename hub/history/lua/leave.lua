#!lua flags=allow-oom
-- Removes closed missions from Redis, each only if the database has that very version. Answers what `due.report`
-- gives, with `more` if any has left.
-- @arg has The last batch that the database has.
-- @arg copies [{number, stamp?, revision?, log_total?}]: what the database has of each.
-- @arg later The score for a mission that must stay for now, with which it comes due again shortly.
local call = require 'storage/call'
local due = require 'storage/due'
local maintenance = require 'storage/maintenance'
local LEAVING = require 'history/leaving'
local archive = require 'missions/archive'
local dependencies = require 'missions/dependencies'
local index = require 'missions/index'
local ledger = require 'sql/ledger'
local log = require 'missions/log'
local marks = require 'sql/marks'
local missions = require 'missions/records'
local rooms = require 'boardroom/records'
local statuses = require 'missions/statuses'

local args = call.args
local some_left = false

-- A goal leaves after the missions under it, and those of an import may be still to come.
local function is_needed(mission)
  return index.has_children(mission, statuses.ALL)
    or (mission.is_parent and maintenance.stage == 'importing')
    or rooms.are_open_on(mission.number)
    or redis.call('ZSCORE', dependencies.UNTOLD, mission.number)
end

local function leave(copy)
  local number = copy.number
  local mission = missions.load(number)
  -- One that is to be copied again is put back in this set when it has been.
  local is_settled = mission
    and statuses[mission.status].closed
    and not (marks.has(number) or ledger.walk_before(number))
  if not is_settled then return end
  if copy.revision ~= mission.revision or copy.log_total ~= log.length(number) then
    marks.mission_changed(number)
  elseif is_needed(mission) then
    redis.call('ZADD', LEAVING, string.format('%d', args.later), number)
  else
    ledger.raise('stamp', copy.stamp)
    ledger.raise('highest', number)
    archive.add(mission, copy.stamp)
    missions.remove(mission)
    redis.call('UNLINK', log.key(number))
    some_left = true
    -- An export may be half way through its lists.
    if maintenance.stage ~= 'importing' then maintenance.note_change('missions', number) end
  end
end

if ledger.number('confirmed') ~= args.has then call.refuse(409, 'copy_overtaken', 'copy_overtaken') end
for _, copy in ipairs(args.copies) do
  redis.call('ZREM', LEAVING, copy.number)
  due.attempt(LEAVING, copy.number, function()
    leave(copy)
  end)
end
return due.report(some_left)
