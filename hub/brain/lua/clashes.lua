-- Checks that no file of a folder would clash with a path in the folder that it is to move to, and refuses if one does.
--
-- A large folder takes many runs. Each checks a batch and then refuses with `move_unchecked` and its progress, and the
-- replica repeats the call with that progress in `checked`. Nothing is stored or locked in between, so each run also
-- checks the files that were written since the run before.
-- @arg checked? How far earlier runs of the same call have come with this check.
local call = require 'storage/call'
local files = require 'brain/files'
local moves = require 'brain/moves'
local names = require 'brain/names'

local BATCH = 100
local WRITES = 1000

local function must_fit(path, move)
  local target = path and moves.rebased(path, move.from, move.to)
  if not target then return end
  if #target > files.PATH_BYTES or (not move.is_vacated and files.version(target)) then
    call.refuse(409, 'path_taken', path .. ' cannot move to ' .. target .. ', which exists or is too long a name')
  end
  if not move.is_vacated then files.must_have_a_place(target) end
end

-- The next two functions each check a batch, record their position in `progress`, and return whether they finished.
local function check_files(move, progress)
  local paths = files.under(move.from, progress.after, BATCH)
  for _, path in ipairs(paths) do
    must_fit(path, move)
  end
  progress.after = paths[#paths] or progress.after
  return #paths < BATCH
end

local function check_writes(move, progress)
  local flat = redis.call(
    'ZRANGE',
    names.VERSIONS,
    string.format('(%d', progress.version),
    '+inf',
    'BYSCORE',
    'LIMIT',
    0,
    WRITES,
    'WITHSCORES'
  )
  local checked = 0
  for at = 1, #flat, 2 do
    if checked == BATCH then return false end
    local path = flat[at]
    if path:sub(1, #move.from) == move.from then
      must_fit(path, move)
      checked = checked + 1
    elseif path:sub(1, #move.to):lower() == move.to:lower() then
      -- This file is new at the destination. To find the source file that it would clash with, map its path back into
      -- the source folder and see what is in the way there.
      local back = move.from .. path:sub(#move.to + 1)
      must_fit(files.version(back) and back or files.obstacle(back), move)
      checked = checked + 1
    end
    progress.version = tonumber(flat[at + 1])
  end
  return #flat < 2 * WRITES
end

-- move: {from, to, is_vacated?}
return function(move)
  local args, name = call.args, move.from .. ' ' .. move.to .. ' ' .. tostring(move.is_vacated)
  args.checked = args.checked or {}
  args.checked[name] = args.checked[name] or { version = names.newest_version() }
  -- The destination may itself have become a file since the last run. Checking any one source file reveals that.
  must_fit(files.under(move.from, nil, 1)[1], move)
  local has_all_files = check_files(move, args.checked[name])
  if not (check_writes(move, args.checked[name]) and has_all_files) then
    call.refuse(503, 'move_unchecked', move.from .. ' is being checked', { checked = args.checked })
  end
end
