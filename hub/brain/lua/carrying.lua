-- Brings the files of a moving folder to their new paths. See brain/moves.
local files = require 'brain/files'
local moves = require 'brain/moves'

local carrying = {}

local BATCH = 200

local function carry(move, path)
  if moves.awaits(move, path) then files.rename(path, moves.rebased(path, move.from, move.to)) end
end

-- Carries a batch of files. Returns whether more are left.
function carrying.step()
  local all = moves.all()
  local move = all[1]
  if not move then return false end
  local paths = files.under(move.from, move.after, BATCH)
  for _, path in ipairs(paths) do
    carry(move, path)
  end
  move.after = paths[BATCH]
  if not move.after then table.remove(all, 1) end
  moves.save(all)
  return all[1] ~= nil
end

-- Moves one file to this path ahead of its folder. This is for a write that cannot wait until the moves are over, such
-- as the minutes of a room that is closing.
function carrying.ahead(path)
  for _, move in ipairs(moves.all()) do
    carry(move, moves.rebased(path, move.to, move.from) or path)
  end
end

return carrying
