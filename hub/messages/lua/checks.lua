local counters = require 'storage/counters'
local exam = require 'storage/inspection'
local messages = require 'messages/records'

local checks = {}

function checks.messages()
  exam.each_field(function(number, text)
    local message = cjson.decode(text)
    exam.expect(message.number <= counters.read('message'), 'm-' .. number .. ' is beyond the counter')
    for _, box in ipairs(messages.boxes(message)) do
      exam.expect(exam.score(box, number) == message.ts, 'm-' .. number .. ' is missing from ' .. box)
    end
  end)
end

local function box()
  exam.each_member(function(number)
    local text, belongs = messages.text(number), false
    for _, key in ipairs(text and messages.boxes(cjson.decode(text)) or {}) do belongs = belongs or key == exam.key end
    exam.expect(belongs, 'holds m-' .. number .. ', which does not belong here')
  end)
end

checks['message-times'], checks['message-box'], checks['message-about'] = box, box, box

return checks
