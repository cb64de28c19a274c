#!lua
-- Stores one record of an import. Its indexes are derived from the record, as for any write.
-- @args backup/lock
-- @arg section missions, messages, files or tables. A file's content, or a command's words, follow as blobs.
-- @arg record The record, or for a table {command, key}.
-- @arg fields? A mission's other fields, as JSON texts.
-- @arg attached? A mission's {items?, artifacts?}.
local call = require 'storage/call'
local attachments = require 'missions/attachments'
local files = require 'brain/files'
local lock = require 'backup/lock'
local missions = require 'missions/records'
local messages = require 'messages/records'

local record = call.args.record
local WRITERS = { messages = messages.save }

function WRITERS.missions()
  local fields = attachments.restore(record, call.args.attached)
  for name, text in pairs(call.args.fields) do
    fields[name] = text
  end
  missions.store(record, fields)
end

function WRITERS.files()
  files.put(record.path, ARGV[2], record.problem, record.version)
end

function WRITERS.tables()
  redis.call(record.command, call.prefix .. record.key, unpack(ARGV, 2))
end

lock.must_be_mine()
WRITERS[call.args.section](record)
return 'true'
