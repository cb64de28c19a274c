-- The event stream's key, and how it is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'
local stream = require 'events/stream'

local function check_events()
  local oldest = redis.call('XRANGE', stream.KEY, '-', '+', 'COUNT', 1)[1]
  local newest = stream.number(stream.newest_id())
  inspection.expect(not oldest or redis.call('XLEN', stream.KEY) == newest - stream.number(oldest[1]) + 1, 'has a gap')
end

return {
  events = { export = 'copy', check = check_events },
}
