-- Works through a sorted set of deadlines, so that one record which cannot be handled holds up no other.
local call = require 'storage/call'
local counters = require 'storage/counters'
local json = require 'storage/json'

local due = {}

local RETRY_MS = 60000
local faults = {}

-- Calls `handle` on a member of the set `key`. Returns false if that failed, which is counted and reported.
function due.attempt(key, member, handle)
  local ok, fault = pcall(handle, member)
  if not ok then
    counters.next('bad-record')
    faults[#faults + 1] = cjson.encode(member .. ' in ' .. key .. ': ' .. call.describe(fault))
  end
  return ok
end

-- Handles up to `most` of the members that are due. One that fails comes due again later.
-- Returns whether more may be due.
function due.each(key, most, handle)
  local members = redis.call('ZRANGE', key, '-inf', call.now, 'BYSCORE', 'LIMIT', 0, most)
  for _, member in ipairs(members) do
    if call.has_done_enough() then return true end
    if not due.attempt(key, member, handle) then redis.call('ZADD', key, 'XX', call.now + RETRY_MS, member) end
  end
  return #members == most
end

-- The reply of a sweeper's pass: {more, faults}.
function due.report(more)
  return json.object({ more = tostring(more or false), faults = json.array(faults) })
end

return due
