-- The keys that belong to the hub as a whole, and how each is checked and exported: see `storage/inspection`.
local call = require 'storage/call'
local inspection = require 'storage/inspection'

local function check_format()
  inspection.expect(
    redis.call('EXISTS', call.prefix .. 'counters') == 1,
    'the counters are missing, so ids would be reused'
  )
end

local function check_counters()
  inspection.each_field(function(name, value)
    inspection.expect(value:find('^%d+$'), name .. ' is not a number')
  end)
end

return {
  format = { export = 'never', check = check_format },
  birth = { export = 'never', check = inspection.is_a('string') },
  counters = { export = 'copy', check = check_counters },
  once = inspection.EXPIRING,
  ['backup-stage'] = inspection.EXPIRING,
  ['backup-changed'] = { export = 'never', check = inspection.is_a('set') },
}
