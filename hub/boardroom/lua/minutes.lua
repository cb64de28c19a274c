-- What a private room leaves behind. A vote never moves a mission: it only adds to its log.
local call = require 'storage/call'
local log = require 'missions/log'
local missions = require 'missions/records'
local projects = require 'projects/records'
local rooms = require 'boardroom/records'
local stream = require 'events/stream'
local write = require 'brain/writing'

local minutes = {}

function minutes.path(room)
  return projects.folder(rooms.project(room)) .. 'boardroom/' .. room.id .. '.md'
end

function minutes.announce(type, room, by)
  local project = rooms.project(room)
  stream.emit(type, cjson.encode({
    id = room.id, topic = room.topic, mission = room.mission, project = project.id, key = project.key, by = by,
    result = room.result,
  }))
end

function minutes.report(room, outcome)
  local mission = missions.load(room.mission)
  if mission then
    local note = 'boardroom ' .. room.id .. ': ' .. outcome .. ' Minutes: ' .. minutes.path(room)
    log.append(mission.number, 'system', note)
    missions.emit('task.updated', mission, {by = 'system', prev_status = mission.status, note = note})
  end
  minutes.announce('room.decided', room, 'system')
end

local function one_line(text)
  return (text:gsub('[ \t\r\n]+', ' '))
end

-- False while the brain cannot take them.
function minutes.file(room)
  local lines = {'# ' .. one_line(room.topic), 'Room ' .. room.id .. (room.mission and ', on t-' .. room.mission or '') .. '.'}
  for _, text in ipairs(rooms.history(room, 1000)) do
    local line = cjson.decode(text)
    -- Quoted, so that no speaker can write a line as the chair.
    lines[#lines + 1] = line.agent and '**' .. line.agent.name .. '** (seat ' .. line.agent.number .. '):\n> '
      .. line.message:gsub('\r\n?', '\n'):gsub('\n', '\n> ') or '*Chair:* ' .. one_line(line.message)
  end
  local entry = {spellings = {minutes.path(room)}, mode = 'append', author = 'system', message = 'minutes of ' .. room.id}
  return not call.refusal_of(write, entry, table.concat(lines, '\n\n') .. '\n')
end

return minutes
