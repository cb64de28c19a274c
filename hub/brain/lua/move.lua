-- Plans the move of a folder, and may refuse. It returns a function that begins the move and never refuses. A small
-- folder has finished moving when that function returns. For a large one, see brain/moves.
local call = require 'storage/call'
local carrying = require 'brain/carrying'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local must_not_clash = require 'brain/clashes'
local names = require 'brain/names'

local MOST = 10000

-- `is_vacated`: an earlier move in the same call empties `to`. The move returns whether there was anything to move.
return function(from, to, author, is_vacated)
  moves.must_be_over()
  local count = names.count_under(from)
  if count > MOST then
    call.refuse(
      409,
      'too_large',
      from .. ' has more than ' .. MOST .. ' files; move it in the folder, sweep, and try again'
    )
  end
  must_not_clash({ from = from, to = to, is_vacated = is_vacated })

  return function()
    local all = moves.all()
    all[#all + 1] = { from = from, to = to, version = names.newest_version() }
    moves.save(all)
    carrying.step()
    -- The move is journalled even if Redis has no file here, since the folder on disk may hold uncommitted ones.
    journal.add({ op = 'move', path = from, to = to, author = author, message = 'move ' .. from .. ' to ' .. to }, '')
    return count > 0
  end
end
