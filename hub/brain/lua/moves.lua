-- The folders that are moving. A large one takes many scripts to move, so that none of them holds Redis up.
-- A move counts as made from its first script, which changes the project and journals the move for git. Until
-- brain/carrying has brought the last file over, a call on either folder is refused, and its replica finishes the move
-- and calls again. So no script sees half a move, and it does not matter if the replica that began it dies.
--
-- A move is {from, to, version, after?}. It takes the files under `from` that are no newer than `version`, and has come
-- as far as the path `after`. There are two when one folder makes room for another, and they are carried out in order.
local call = require 'storage/call'
local names = require 'brain/names'
local state = require 'brain/state'

local moves = {}

function moves.all()
  local text = state.get('moves')
  return text and cjson.decode(text) or {}
end

function moves.save(all)
  state.set('moves', all[1] and cjson.encode(all))
end

-- A path in the folder `from` as it would be in `to`; nil for a path that is elsewhere.
function moves.rebased(path, from, to)
  return path:sub(1, #from) == from and to .. path:sub(#from + 1) or nil
end

-- Whether this file is one that the move still has to carry over.
function moves.awaits(move, path)
  local version = path:sub(1, #move.from) == move.from and names.version(path)
  return version and version <= move.version
end

-- Case is ignored, as some disks ignore it.
local function overlap(one, other)
  return one:sub(1, #other):lower() == other:sub(1, #one):lower()
end

-- Whether a move changes this file, or the paths that start with this prefix.
function moves.affect(path)
  for _, move in ipairs(moves.all()) do
    if overlap(path, move.from) or overlap(path, move.to) then return true end
  end
  return false
end

-- Refuses the call while a move affects this path. With no path, it refuses while any folder is moving.
function moves.must_be_over(path)
  if moves.affect(path or '') then
    call.refuse(503, 'folder_moving', 'a folder is moving; ask again shortly', { may_have_happened = false })
  end
end

-- The version of the file that will be at this path once the moves are over. It is for scripts that cannot wait.
function moves.version(spellings)
  local path, is_leaving = names.meant(spellings), false
  for _, move in ipairs(moves.all()) do
    local earlier = {}
    for _, spelt in ipairs(spellings) do
      earlier[#earlier + 1] = moves.rebased(spelt, move.to, move.from)
    end
    local arriving = earlier[1] and names.meant(earlier)
    if arriving and moves.awaits(move, arriving) then return names.version(arriving) end
    is_leaving = is_leaving or moves.awaits(move, path)
  end
  return not is_leaving and names.version(path) or nil
end

return moves
