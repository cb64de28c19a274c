-- What a private room leaves behind: minutes in the brain, and a line in its mission's log. A vote never changes the
-- mission's status.
local call = require 'storage/call'
local log = require 'missions/log'
local missions = require 'missions/records'
local rooms = require 'boardroom/records'
local stream = require 'events/stream'
local wording = require 'boardroom/wording'
local write = require 'brain/writing'

local minutes = {}

function minutes.path(room)
  return rooms.minutes_path(room, rooms.project(room))
end

function minutes.announce(type, room, by)
  local project = rooms.project(room)
  stream.emit(
    type,
    cjson.encode({
      id = room.id,
      topic = room.topic,
      mission = room.mission,
      project = project.id,
      key = project.key,
      by = by,
      result = room.result,
    })
  )
end

-- Adds a line to the log of the room's mission, if it has one.
function minutes.note(room, text)
  local mission = missions.load(room.mission)
  if not mission then return end
  local note = 'boardroom ' .. room.id .. ': ' .. text
  log.append(mission.number, 'system', note)
  missions.emit('task.updated', mission, { by = 'system', prev_status = mission.status, note = note })
end

function minutes.report(room)
  minutes.note(room, wording.result(room.result) .. ' Minutes: ' .. minutes.path(room))
  minutes.announce('room.decided', room, 'system')
end

local function one_line(text)
  return (text:gsub('[ \t\r\n]+', ' '))
end

local function heading(room)
  local lines =
    { '# ' .. one_line(room.topic), 'Room ' .. room.id .. (room.mission and ', on t-' .. room.mission or '') .. '.' }
  local function add(label, text)
    lines[#lines + 1] = '**' .. label .. ':** ' .. one_line(text)
  end
  add('Result', room.result and wording.result(room.result) or 'None. The room was closed before it decided.')
  if room.options then add('Opened with the options', wording.options(room.options)) end
  if room.ballot_by then
    add('Replaced by', wording.options(room.ballot) .. ', from ' .. wording.agent(room.ballot_by))
  end
  lines[#lines + 1] = '## Transcript'
  return lines
end

-- Writes the minutes to the brain. Returns false if the brain refuses the write.
function minutes.file(room)
  local lines = heading(room)
  for _, text in ipairs(rooms.history(room, 1000)) do
    local line = cjson.decode(text)
    -- Speech is block-quoted, so that no speaker can forge a line of the chair's.
    lines[#lines + 1] = line.agent
        and '**' .. line.agent.name .. '** (seat ' .. line.agent.number .. '):\n> ' .. line.message
          :gsub('\r\n?', '\n')
          :gsub('\n', '\n> ')
      or '*Chair:* ' .. one_line(line.message)
  end
  local entry =
    { spellings = { minutes.path(room) }, mode = 'append', author = 'system', message = 'minutes of ' .. room.id }
  if call.refusal_of(write, entry, table.concat(lines, '\n\n') .. '\n') then return false end
  room.filed_in = rooms.project(room).key
  return true
end

return minutes
