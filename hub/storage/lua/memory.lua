-- How full Redis is, and what is refused at which share of its `maxmemory`.
local memory = {
  SHARES = {
    archive = 0.6, -- closed missions leave for the history database, however young
    warning = 0.7, -- nothing is refused, and the dashboard warns
    new = 0.8, -- new missions, agents, projects and rooms, and agents' messages
    more = 0.9, -- whatever else agents add: claims, notes, items, artifacts, files
    boss = 1, -- what the boss adds to a mission, and his messages
  },
}

local used, limit

-- The bytes that Redis holds against its limit, and that limit, which is 0 if there is none. Read once a run.
function memory.read()
  if not used then
    local info = redis.call('INFO', 'memory')
    local function figure(name)
      local _, colon = info:find('\n' .. name .. ':', 1, true)
      return colon and tonumber(info:match('^%d+', colon + 1)) or 0
    end
    used, limit = figure('used_memory') - figure('mem_not_counted_for_evict'), figure('maxmemory')
  end
  return used, limit
end

function memory.is_past(level)
  memory.read()
  return limit > 0 and used >= limit * memory.SHARES[level]
end

return memory
