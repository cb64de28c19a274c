#!lua flags=no-writes
-- A batch of a mission's log lines, items or artifacts, as {entries, total, image_versions?}; or null if the caller
-- has no such mission. For an archived mission, the replica adds the entries and the total.
-- @args access/reader missions/lending
-- @arg number The mission's number.
-- @arg list log, items or artifacts
-- @arg start The first position, counted from 0.
-- @arg stop The position after the last.
local call = require 'storage/call'
local json = require 'storage/json'
local log = require 'missions/log'
local missions = require 'missions/records'
local whole = require 'missions/whole'

local args = call.args

local mission = missions.find(args.number)
if not mission then return 'null' end
local image_versions = args.list == 'artifacts' and missions.image_versions(mission)
if missions.is_archived(mission) then return json.object({ archived = 'true', image_versions = image_versions }) end
local total = args.list == 'log' and log.length(args.number) or mission[args.list .. '_total'] or 0
return json.object({
  entries = whole.entries(args.number, args.list, args.start, math.min(args.stop, total)),
  total = total,
  image_versions = image_versions,
})
