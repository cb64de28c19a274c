-- The keys that say how far the copy has come, and how each is checked: see `storage/inspection`. None is exported,
-- since an export reads the database itself, and an import makes a new copy.
local maintenance = require 'storage/maintenance'
local inspection = require 'storage/inspection'
local ledger = require 'sql/ledger'
local marks = require 'sql/marks'

local function check_copy()
  inspection.expect(ledger.expected().identity, 'does not say which hub this is')
  inspection.expect(
    maintenance.copy_clock,
    'has no copy-clock, so changes are not copied',
    inspection.command('SET', maintenance.COPY_CLOCK, ledger.number('confirmed'))
  )
end

local function check_deletions()
  inspection.each_field(function(number)
    inspection.expect(
      marks.has(number),
      'holds t-' .. number .. ', which would never be copied',
      inspection.command('ZADD', marks.MISSIONS, 0, number)
    )
  end)
end

return {
  copy = { export = 'never', check = check_copy },
  ['copy-clock'] = { export = 'never', check = inspection.is_a('string') },
  uncopied = { export = 'never', check = inspection.is_a('zset') },
  ['uncopied-deletions'] = { export = 'never', check = check_deletions },
  ['uncopied-audit'] = { export = 'never', check = inspection.is_a('list') },
}
