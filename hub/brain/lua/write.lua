#!lua
-- agent; spellings: of the path; mode; message?; if_version?; limit, journal_limit, file_limit; ARGV[2]: the content
local call = require 'storage/call'
local once = require 'storage/once'
local files = require 'brain/files'
local journal = require 'brain/journal'
local state = require 'brain/state'
local stream = require 'events/stream'

local args, content = call.args, ARGV[2]

return once(function()
  state.must_be_open()
  local path = files.named(args.spellings)
  local version = files.version(path)
  if args.if_version and args.if_version ~= (version or 0) then
    call.refuse(409, 'version_conflict', path .. ' has changed since that version; read it again', {version = version or 0})
  end
  if not version then files.must_have_a_place(path) end
  if args.mode == 'append' then files.must_be_servable(path) end

  local kept = args.mode == 'append' and files.size(path) or 0
  local size = kept > 0 and kept + 1 + #content or #content
  if size > args.file_limit then
    call.refuse(413, 'too_large', path .. ' would be over the limit of 5 MiB; start another file')
  end
  if not files.fits(path, size) then
    call.refuse(413, 'brain_full', 'the brain is at its limit; delete files from its folder, or raise BUREAU_BRAIN_LIMIT_MB')
  end
  journal.must_have_room()

  version = kept > 0 and files.extend(path, '\n' .. content) or files.put(path, content)
  journal.add({op = args.mode, path = path, author = args.agent, message = args.message or 'update ' .. path}, content)
  local written = cjson.encode({file = path, author = args.agent, bytes = size, version = version})
  stream.emit('knowledge.written', written)
  return written
end)
