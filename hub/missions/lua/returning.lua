-- Brings a mission back from the history database. It may be far too large for one script, so its parts are first
-- gathered under keys that expire, and then renamed in one step. Callers that bring back the same version share them.
-- @arg number The mission's number.
-- @arg stamp The batch in which the version that returns was copied.
local call = require 'storage/call'
local archive = require 'missions/archive'
local attachments = require 'missions/attachments'
local log = require 'missions/log'
local missions = require 'missions/records'

local returning = { PARTS = { 'mission', 'log', 'items', 'artifacts' } }

function returning.key(part)
  return string.format('%sreturning:%d:%d:%s', call.prefix, call.args.number, call.args.stamp, part)
end

function returning.size(part)
  return redis.call(part == 'mission' and 'HLEN' or 'LLEN', returning.key(part))
end

function returning.drop()
  for _, part in ipairs(returning.PARTS) do
    redis.call('UNLINK', returning.key(part))
  end
end

-- Whether the parts are whole. They are not if they expired meanwhile. Refuses if the mission's parent is archived:
-- that must return first, so that every mission in Redis can be reached from its goal through Redis alone.
function returning.is_ready(mission, sizes)
  for _, part in ipairs(returning.PARTS) do
    if returning.size(part) ~= sizes[part] then return false end
  end
  local parent = archive.outline(mission.parent)
  if parent then archive.ask_for({ number = parent.number, stamp = parent.stamp }) end
  return true
end

function returning.finish(mission)
  local number, outline = mission.number, archive.outline(mission.number)
  if outline then archive.remove(outline) end
  for _, part in ipairs(returning.PARTS) do
    local key = part == 'mission' and missions.key(number)
      or part == 'log' and log.key(number)
      or attachments.key(part, number)
    if returning.size(part) > 0 then
      redis.call('RENAME', returning.key(part), key)
      redis.call('PERSIST', key)
    end
  end
  missions.store(mission)
end

return returning
