-- Counts how often each image has been written or deleted. A mission's revision includes the counts of the images that
-- it cites. So replacing an image makes a pending decision stale, and the write need not find those missions.
local call = require 'storage/call'
local moves = require 'brain/moves'

local images = {
  CHANGES = call.prefix .. 'brain-image-changes', -- hash: path -> count
}

local SUFFIXES = { png = true, jpg = true, jpeg = true, gif = true, svg = true }

function images.is_image(path)
  return SUFFIXES[(path:match('%.(%a+)$') or ''):lower()]
end

-- A change is counted under the path's composed (NFC) spelling, if the call has it in args.spellings. Every citation
-- includes that spelling, whereas a stored path may mix two.
function images.changed(path)
  local spellings = call.args.spellings or { path }
  redis.call('HINCRBY', images.CHANGES, spellings[#spellings], 1)
end

function images.changes(paths)
  local sum = 0
  for _, count in ipairs(redis.call('HMGET', images.CHANGES, unpack(paths))) do
    sum = sum + (count or 0)
  end
  return sum
end

-- False if there is no such file.
function images.version(spellings)
  return moves.version(spellings) or false
end

return images
