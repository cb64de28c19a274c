-- Which paths the brain has, and which of them a caller means.
-- An accented letter has two spellings in Unicode, and a folder that was copied from a Mac has the less usual one. Lua
-- cannot convert them, so a path arrives as its `spellings`: as it was given, then decomposed, and last composed. Each
-- name along a stored path may be in any of the three.
local call = require 'storage/call'

local names = {
  PATHS = call.prefix .. 'brain-paths', -- sorted set, by spelling
  VERSIONS = call.prefix .. 'brain-versions', -- sorted set: path, scored by its version
}

-- Limits the folder look-ups of one run, so that a script that looks for a thousand deeply nested images stays short.
-- One path needs a few hundred at most. After the limit, a path is found only if it has one spelling throughout.
local probes_left = 3000

function names.version(path)
  return tonumber(redis.call('ZSCORE', names.VERSIONS, path))
end

function names.newest_version()
  return tonumber(redis.call('ZRANGE', names.VERSIONS, -1, -1, 'WITHSCORES')[2]) or 0
end

-- Up to `count` of the paths that start with `prefix`, from beyond `after`.
function names.under(prefix, after, count)
  local from = after and after:sub(1, #prefix) == prefix and after or prefix
  return redis.call('ZRANGE', names.PATHS, '(' .. from, '(' .. prefix .. '\255', 'BYLEX', 'LIMIT', 0, count)
end

function names.count_under(prefix)
  return redis.call('ZLEXCOUNT', names.PATHS, '(' .. prefix, '(' .. prefix .. '\255')
end

-- Goes one level down a path. `rests` are the spellings of the remaining path. Returns the existing subfolders of
-- `folders` that match the first name of any of them, and each spelling without that first name.
local function step_down(folders, rests)
  local inner, left, is_tried = {}, {}, {}
  for at, rest in ipairs(rests) do
    local name = rest:match('^[^/]*/')
    if not name then return {} end
    left[at] = rest:sub(#name + 1)
    for _, folder in ipairs(is_tried[name] and {} or folders) do
      probes_left = probes_left - 1
      if names.count_under(folder .. name) > 0 then inner[#inner + 1] = folder .. name end
    end
    is_tried[name] = true
  end
  return inner, left
end

-- The deepest existing folder along a path, and the spellings of the rest of the path. The folder is returned as a
-- list, since a disk can hold it in two spellings side by side.
function names.deepest_folders(spellings)
  local folders, rests = { '' }, spellings
  while probes_left > 0 do
    local inner, left = step_down(folders, rests)
    if not inner[1] then break end
    folders, rests = inner, left
  end
  return folders, rests
end

local function existing(folders, rests)
  for _, folder in ipairs(folders) do
    for _, rest in ipairs(rests) do
      if names.version(folder .. rest) then return folder .. rest end
    end
  end
end

-- The stored path of the file that the caller means. For a new file, the folders that exist keep their spelling, and
-- the rest of the path gets the composed one.
function names.meant(spellings)
  local composed = spellings[#spellings]
  local has_one_spelling = spellings[1] == composed and (spellings[2] or composed) == composed
  if has_one_spelling then return composed end
  local found = existing({ '' }, spellings)
  if found then return found end
  local folders, rests = names.deepest_folders(spellings)
  return existing(folders, rests) or folders[1] .. rests[#rests]
end

return names
