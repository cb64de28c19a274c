-- What Redis keeps of a mission that has left it for the history database: an outline of 16 bytes, and a count in each
-- index that it was in. That is enough for walls, dependencies and counts, which therefore never need the database.
--
-- A script that needs more refuses with `archived`, before it writes. The replica then runs it again, having either
-- lent it the mission's record, or put the whole mission back: see missions/archive.py.
local call = require 'storage/call'
local index = require 'missions/index'
local ledger = require 'sql/ledger'
local statuses = require 'missions/statuses'

local archive = {}

-- The status and gate, the project's key, the parent's number, and the stamp: the batch in which it was last copied.
local LAYOUT, BYTES = '>BI4I5I6', 16
-- A string of this many outlines just fits in one of the allocator's blocks of 16 KiB.
archive.IN_A_KEY = 1000

local function place(number)
  return string.format('%soutlines:%d', call.prefix, number / archive.IN_A_KEY), number % archive.IN_A_KEY * BYTES
end

local ENDINGS = {}
for _, status in ipairs(statuses.CLOSED) do
  for _, gate in ipairs(statuses.GATES) do
    ENDINGS[#ENDINGS + 1] = { status, gate }
    ENDINGS[status .. gate] = #ENDINGS
  end
end

-- {number, status, gate, project, parent?, stamp}; nil for a mission that is in Redis, or does not exist.
function archive.outline(number)
  number = tonumber(number)
  if not number then return nil end
  local key, offset = place(number)
  local packed = redis.call('GETRANGE', key, offset, offset + BYTES - 1)
  if (packed:byte() or 0) == 0 then return nil end
  local ending, project, parent, stamp = struct.unpack(LAYOUT, packed)
  local status, gate = unpack(ENDINGS[ending])
  parent = parent > 0 and parent or nil
  return { number = number, status = status, gate = gate, project = project, parent = parent, stamp = stamp }
end

-- The indexes whose sizes are shown, and in which an archived mission must therefore still be counted.
function archive.counted_in(mission)
  return {
    index.by_status(mission.status, mission.gate),
    index.by_project(mission.project, mission.status, mission.gate),
    mission.parent and index.by_parent(mission.parent, mission.status),
  }
end

local function count(mission, change)
  for _, counted in ipairs(archive.counted_in(mission)) do
    index.count_archived(counted, change)
  end
  redis.call('HINCRBY', ledger.KEY, 'moves', 1)
end

function archive.add(mission, stamp)
  local key, offset = place(mission.number)
  -- A string that grows bit by bit is given up to twice the memory that it needs, so this makes it whole at once.
  if redis.call('EXISTS', key) == 0 then redis.call('SETRANGE', key, archive.IN_A_KEY * BYTES - 1, '\0') end
  local ending = ENDINGS[mission.status .. mission.gate]
  redis.call('SETRANGE', key, offset, struct.pack(LAYOUT, ending, mission.project, mission.parent or 0, stamp))
  count(mission, 1)
end

function archive.remove(outline)
  local key, offset = place(outline.number)
  redis.call('SETRANGE', key, offset, string.rep('\0', BYTES))
  count(outline, -1)
end

-- Refuses the call, to have it run again once the replica has read this mission from the database.
function archive.ask_for(wanted)
  wanted.expected = ledger.expected()
  call.refuse(503, 'archived', 'archived', { wanted = wanted })
end

-- What the replica has lent of this very version of the mission: {record, images?}, as JSON texts.
function archive.borrow(outline)
  local lent = call.args.lent and call.args.lent[string.format('%d', outline.number)]
  if lent and lent.stamp == outline.stamp then return lent end
  archive.ask_for({ number = outline.number, stamp = outline.stamp })
end

return archive
