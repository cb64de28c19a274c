-- Deletes a closed mission for good. Closed missions that name it as their parent or dependency keep that reference.
local maintenance = require 'storage/maintenance'
local counters = require 'storage/counters'
local attachments = require 'missions/attachments'
local index = require 'missions/index'
local log = require 'missions/log'
local missions = require 'missions/records'
local rooms = require 'boardroom/records'
local statuses = require 'missions/statuses'

local deletion = {}

local debated

local function is_being_debated(number)
  if not debated then
    debated = {}
    for _, opener in ipairs(rooms.openers()) do
      debated[opener.mission or 0] = true
    end
  end
  return debated[number]
end

-- Why it cannot be deleted now, as a code and a sentence; nil if it can.
function deletion.obstacle(mission)
  local id = 't-' .. mission.number
  if not statuses[mission.status].closed then
    return 'not_closed', id .. ' is ' .. mission.status .. '; only a closed mission can be deleted, so discard it first'
  end
  local dependant = redis.call('ZRANGE', index.dependants(mission.number), 0, 0)[1]
  if dependant then
    return 'in_use',
      't-' .. dependant .. ' is open and depends on ' .. id .. '; close it, or change its depends_on, first'
  end
  if index.has_open_children(mission) then return 'in_use', id .. ' has open missions under it; close them first' end
  if is_being_debated(mission.number) then return 'in_use', id .. ' has a boardroom that is open; close that first' end
end

function deletion.delete(mission)
  local number = mission.number
  index.remove(mission)
  redis.call(
    'UNLINK',
    missions.key(number),
    log.key(number),
    attachments.key('items', number),
    attachments.key('artifacts', number)
  )
  for _, id in ipairs(redis.call('ZRANGE', rooms.CLOSED_BY_MISSION, number, number, 'BYSCORE')) do
    redis.call('HDEL', rooms.CLOSED, id)
    redis.call('ZREM', rooms.CLOSED_BY_MISSION, id)
  end
  if mission.status == 'done' then counters.next('deleted-done') end
  maintenance.note_change('missions', number)
end

return deletion
