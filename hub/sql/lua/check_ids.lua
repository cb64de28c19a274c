#!lua flags=allow-oom
-- Raises the counters past every id that the database has, and notes that this Redis server may give out ids.
-- @arg server? The server that asked for the check.
-- @arg last {mission, project}
local call = require 'storage/call'
local ledger = require 'sql/ledger'

ledger.keep_ids_above(call.args.last)
if call.args.server then ledger.set('server', call.args.server) end
return 'true'
