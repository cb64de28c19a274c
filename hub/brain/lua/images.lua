-- How often each image has been written or deleted. A mission's revision includes these counts for the images that it
-- cites, so replacing one makes a decision stale without the write having to find the missions.
local call = require 'storage/call'

local images = {
  CHANGES = call.prefix .. 'brain-image-changes',  -- hash: path -> count
  VERSIONS = call.prefix .. 'brain-versions',      -- of every file: see `files`
}

local SUFFIXES = {png = true, jpg = true, jpeg = true, gif = true, svg = true}

function images.is_image(path)
  return SUFFIXES[(path:match('%.(%a+)$') or ''):lower()]
end

function images.changed(path)
  redis.call('HINCRBY', images.CHANGES, path, 1)
end

function images.changes(paths)
  local sum = 0
  for _, count in ipairs(redis.call('HMGET', images.CHANGES, unpack(paths))) do sum = sum + (count or 0) end
  return sum
end

-- Of the first spelling that exists, or false.
function images.version(spellings)
  for _, version in ipairs(redis.call('ZMSCORE', images.VERSIONS, unpack(spellings))) do
    if version then return tonumber(version) end
  end
  return false
end

return images
