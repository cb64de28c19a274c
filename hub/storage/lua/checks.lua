local call = require 'storage/call'
local exam = require 'storage/inspection'

local checks = {}

function checks.format()
  exam.expect(redis.call('EXISTS', call.prefix .. 'counters') == 1, 'the counters are missing, so ids would be reused')
end

function checks.counters()
  exam.each_field(function(name, value) exam.expect(value:find('^%d+$'), name .. ' is not a number') end)
end

checks.birth = exam.is_a('string')
checks.once = exam.expires

return checks
