local exam = require 'storage/inspection'

local checks = {}

function checks.migration()
  exam.expect(false, 'is left over from a migration that has ended')
end

function checks.backup()
  exam.expect(redis.call('HGET', exam.key, 'stage') == 'importing', 'no longer keeps processes of format 1 out')
end

return checks
