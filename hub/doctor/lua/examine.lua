#!lua flags=no-writes
-- One step of the examination of one key. Answers its problems as a batch.
-- A key's family is its name up to the first colon. Each subject's `checks` maps its families to a function of the
-- rest of the name; a key that no subject knows is a problem, so whatever is stored must have a check.
-- key; after: a cursor within the key
local call = require 'storage/call'
local json = require 'storage/json'
local exam = require 'storage/inspection'

local SUBJECTS = {
  require 'storage/checks',
  require 'tokens/checks',
  require 'backup/checks',
  require 'boardroom/checks',
  require 'brain/checks',
  require 'events/checks',
  require 'messages/checks',
  require 'migrations/checks',
  require 'missions/checks',
  require 'pokes/checks',
  require 'projects/checks',
  require 'roster/checks',
  require 'overview/checks',
}

exam.begin()
local family, rest = call.args.key:match('^([^:]*):?(.*)$')
local check
for _, checks in ipairs(SUBJECTS) do check = check or checks[family] end

if redis.call('EXISTS', exam.key) == 1 and exam.expect(check, 'is not a key that Bureau keeps') then
  local readable, fault = pcall(check, rest)
  exam.expect(readable, 'cannot be read: ' .. call.describe(fault))
end

return json.object({
  records = json.array(exam.problems),
  more = tostring(exam.cursor ~= '0'),
  last = '"' .. exam.cursor .. '"',
})
