-- The key of the hourly figures, and how it is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'

local function check_hours()
  inspection.each_field(function(hour, text)
    inspection.expect(cjson.decode(text).done, hour .. ' has no count')
  end)
end

return {
  hours = { export = 'copy', check = check_hours },
}
