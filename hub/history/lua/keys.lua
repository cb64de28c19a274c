-- The key of the missions that wait to leave Redis, and how it is checked: see `storage/inspection`. An entry that no
-- longer belongs does no harm, since `leave` checks each. history/checks.py finds those that are missing.
local inspection = require 'storage/inspection'

return {
  leaving = { export = 'rebuild', check = inspection.is_a('zset') },
}
