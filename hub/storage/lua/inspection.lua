-- One step of the examination of one key, and the tools that each subject's checks use.
local call = require 'storage/call'

local exam = {}

function exam.begin()
  exam.key, exam.problems, exam.cursor = call.prefix .. call.args.key, {}, '0'
end

function exam.expect(holds, problem)
  if not holds then exam.problems[#exam.problems + 1] = cjson.encode(problem) end
  return holds
end

local function step(command, check)
  local flat
  exam.cursor, flat = unpack(redis.call(command, exam.key, call.args.after, 'COUNT', 100))
  for at = 1, #flat, 2 do check(flat[at], flat[at + 1]) end
end

function exam.each_member(check)
  step('ZSCAN', function(member, score) check(member, tonumber(score)) end)
end

function exam.each_field(check)
  step('HSCAN', check)
end

function exam.score(key, member)
  return tonumber(redis.call('ZSCORE', key, member))
end

function exam.is_a(kind)
  return function() exam.expect(redis.call('TYPE', exam.key).ok == kind, 'is not a ' .. kind) end
end

function exam.expires()
  exam.expect(redis.call('PTTL', exam.key) >= 0, 'never expires')
end

return exam
