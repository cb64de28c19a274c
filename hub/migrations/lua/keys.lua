-- The migrations' keys, and how each is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'

local function check_migration()
  inspection.expect(false, 'is left over from a migration that has ended')
end

local function check_backup()
  inspection.expect(
    redis.call('HGET', inspection.key, 'stage') == 'importing',
    'no longer keeps processes of format 1 out'
  )
end

return {
  migration = { export = 'never', check = check_migration },
  backup = { export = 'never', check = check_backup },
}
