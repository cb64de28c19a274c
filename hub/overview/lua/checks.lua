local exam = require 'storage/inspection'

local checks = {}

function checks.hours()
  exam.each_field(function(hour, text) exam.expect(cjson.decode(text).done, hour .. ' has no count') end)
end

return checks
