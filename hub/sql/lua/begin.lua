#!lua flags=allow-oom
-- Makes the hub note its changes for the history database, if it does not yet. Answers what it expects of the database.
-- @arg identity Random text, which is used if the hub has no identity yet.
local ledger = require 'sql/ledger'
local call = require 'storage/call'

ledger.begin(call.args.identity)
return cjson.encode(ledger.expected())
