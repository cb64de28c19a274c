#!lua
-- Stores one record. Its indexes follow from it, as for any write.
-- owner; section; record; and from ARGV[2], whatever the section's writer says
local call = require 'storage/call'
local files = require 'brain/files'
local gate = require 'backup/gate'
local missions = require 'missions/records'
local messages = require 'messages/records'

local record = call.args.record
local WRITERS = {messages = messages.save}

-- args.parts: the mission's other fields, as JSON texts
function WRITERS.missions()
  missions.store(record, call.args.parts)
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
