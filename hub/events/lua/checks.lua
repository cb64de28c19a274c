local exam = require 'storage/inspection'
local stream = require 'events/stream'

local checks = {}

function checks.events()
  local oldest = redis.call('XRANGE', stream.KEY, '-', '+', 'COUNT', 1)[1]
  local newest = stream.number(stream.newest_id())
  exam.expect(not oldest or redis.call('XLEN', stream.KEY) == newest - stream.number(oldest[1]) + 1, 'has a gap')
end

return checks
