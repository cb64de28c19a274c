-- The messages' keys, and how each is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'
local messages = require 'messages/records'

local function check_messages()
  inspection.each_field(function(number, text)
    inspection.is_counted('message', number, 'm-' .. number)
    local message = cjson.decode(text)
    for _, box in ipairs(messages.boxes(message)) do
      inspection.expect(
        inspection.score(box, number) == message.ts,
        'm-' .. number .. ' is missing from ' .. box,
        inspection.command('ZADD', box, message.ts, number)
      )
    end
  end)
end

local function check_box()
  inspection.each_member(function(number)
    local text, belongs = messages.text(number), false
    for _, key in ipairs(text and messages.boxes(cjson.decode(text)) or {}) do
      belongs = belongs or key == inspection.key
    end
    inspection.expect(belongs, 'holds m-' .. number .. ', which does not belong here', inspection.drop_member(number))
  end)
end

return {
  messages = { export = 'records', check = check_messages },
  ['message-times'] = { export = 'rebuild', check = check_box },
  ['message-box'] = { export = 'rebuild', check = check_box },
  ['message-about'] = { export = 'rebuild', check = check_box },
}
