-- Plans the move of a folder, and may refuse. The function that it returns makes the move, and does not.
local call = require 'storage/call'
local files = require 'brain/files'
local journal = require 'brain/journal'

local MOST = 10000
local PATH_BYTES = 512

-- `is_vacated`: an earlier move in the same call empties `to`. The move returns whether there was anything to move.
return function(from, to, author, is_vacated)
  local paths, targets = files.under(from, nil, MOST + 1), {}
  if #paths > MOST then
    call.refuse(409, 'too_large', from .. ' has more than ' .. MOST .. ' files; move it in the folder, sweep, and try again')
  end
  for at, path in ipairs(paths) do
    targets[at] = to .. path:sub(#from + 1)
    if #targets[at] > PATH_BYTES or (not is_vacated and files.version(targets[at])) then
      call.refuse(409, 'path_taken', path .. ' cannot move to ' .. targets[at] .. ', which exists or is too long a name')
    end
    if not is_vacated then files.must_have_a_place(targets[at]) end
  end

  return function()
    for at, path in ipairs(paths) do files.rename(path, targets[at]) end
    -- Even with no file here, the folder on disk may hold some that have not been taken in.
    journal.add({op = 'move', path = from, to = to, author = author, message = 'move ' .. from .. ' to ' .. to}, '')
    return #paths > 0
  end
end
