-- For each of the last day's hours: how many missions were done at its start, and the most that were queued in it.
local call = require 'storage/call'
local counters = require 'storage/counters'
local filters = require 'missions/filter'

local hours = { KEY = call.prefix .. 'hours', KEPT = 24, current = math.floor(call.now / 3600000) }

function hours.count(status)
  return filters.count({ status = { status } })
end

-- How many missions have ever been done, including those that were deleted since.
function hours.ever_done()
  return hours.count('done') + counters.read('deleted-done')
end

return hours
