#!lua
-- Stores one record. Its indexes follow from it, as for any write.
-- owner; section; record; and from ARGV[2], whatever the section's writer says
local call = require 'storage/call'
local attachments = require 'missions/attachments'
local files = require 'brain/files'
local gate = require 'backup/gate'
local missions = require 'missions/records'
local messages = require 'messages/records'

local record = call.args.record
local WRITERS = {messages = messages.save}

-- args.parts: the mission's other fields, as JSON texts; args.attached: {items?, artifacts?}
function WRITERS.missions()
  local parts = attachments.restore(record, call.args.attached)
  for name, text in pairs(call.args.parts) do parts[name] = text end
  missions.store(record, parts)
end

function WRITERS.files()
  files.put(record.path, ARGV[2], record.problem, record.version)
end

-- record: {command, key}
function WRITERS.tables()
  redis.call(record.command, call.prefix .. record.key, unpack(ARGV, 2))
end

gate.must_be_mine()
WRITERS[call.args.section](record)
return 'true'
