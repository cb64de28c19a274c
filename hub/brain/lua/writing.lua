-- Makes one write to the brain, whole or not at all. `write` is {spellings, mode, author, message?, if_version?}.
local call = require 'storage/call'
local announce = require 'brain/announce'
local carrying = require 'brain/carrying'
local files = require 'brain/files'
local images = require 'brain/images'
local journal = require 'brain/journal'
local state = require 'brain/state'

return function(write, content)
  state.must_be_open()
  local path = files.named(write.spellings)
  carrying.ahead(path)
  local version = files.version(path)
  files.must_be_at(path, write.if_version)
  if not version then files.must_have_a_place(path) end
  if write.mode == 'append' then files.must_be_servable(path) end

  local kept = write.mode == 'append' and files.size(path) or 0
  local size = kept > 0 and kept + 1 + #content or #content
  if size > call.args.file_limit then
    call.refuse(413, 'too_large', path .. ' would be over the limit of 5 MiB; start another file')
  end
  if not files.fits(path, size) then
    call.refuse(
      413,
      'brain_full',
      'the brain is at its limit; the boss can delete files, or raise BUREAU_BRAIN_LIMIT_MB'
    )
  end
  journal.must_have_room()

  if images.is_image(path) and not files.holds(path, content) then images.changed(path) end
  version = kept > 0 and files.extend(path, content) or files.put(path, content)
  journal.add(
    { op = write.mode, path = path, author = write.author, message = write.message or 'update ' .. path },
    content
  )
  return announce({ file = path, author = write.author, bytes = size, version = version })
end
