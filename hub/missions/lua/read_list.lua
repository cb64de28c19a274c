#!lua flags=no-writes
-- A batch of a mission's log lines, items or artifacts, as {entries, total, image_versions?}; or null if the caller
-- has no such mission.
-- @args access/reader
-- @arg number The mission's number.
-- @arg list log, items or artifacts
-- @arg start The first position, counted from 0.
-- @arg stop The position after the last.
local call = require 'storage/call'
local json = require 'storage/json'
local lists = require 'storage/lists'
local attachments = require 'missions/attachments'
local log = require 'missions/log'
local missions = require 'missions/records'

local BATCH, BYTES = 500, 256 * 1024
local args = call.args

local mission = missions.find(args.number)
if not mission then return 'null' end
local total = args.list == 'log' and log.length(args.number) or mission[args.list .. '_total'] or 0
local stop = math.min(args.stop, total, args.start + BATCH)
return json.object({
  entries = json.array(
    args.list == 'log' and lists.from(log.key(args.number), args.start, stop, BYTES)
      or attachments.read(args.list, args.number, args.start, stop, BYTES)
  ),
  total = total,
  image_versions = args.list == 'artifacts' and missions.image_versions(mission),
})
