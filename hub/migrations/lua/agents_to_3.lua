#!lua flags=allow-oom
-- Gives a batch of agents their skills. Lua lowers only ASCII letters; the others follow when an agent next registers.
-- @args migrations/progress
local presence = require 'roster/presence'
local progress = require 'migrations/progress'
local roster = require 'roster/records'

local BATCH = 100

local function give_skills(name)
  local skills, has = {}, {}
  for _, capability in ipairs(cjson.decode(redis.call('HGET', roster.key(name), 'capabilities') or '[]')) do
    local skill = capability:lower()
    skills[#skills + 1], has[skill] = not (has[skill] or skill:find('%c')) and skill or nil, true
  end
  if not skills[1] then return end
  table.sort(skills)
  roster.set(name, { skills = cjson.encode(skills) })
  presence.has_changed(name)
end

return progress.batch(function(after)
  local flat = redis.call('ZRANGE', roster.ORDER, '(' .. after, '+inf', 'BYSCORE', 'LIMIT', 0, BATCH, 'WITHSCORES')
  for at = 1, #flat, 2 do
    give_skills(flat[at])
  end
  return #flat == 2 * BATCH and tonumber(flat[#flat]) or nil
end)
