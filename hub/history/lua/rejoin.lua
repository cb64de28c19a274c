#!lua flags=allow-oom
-- Accepts the database as it is, and begins a walk that makes the two stores agree: see history/walks.py.
-- @arg confirmed The last batch that Redis knew the database to have, when the caller looked.
-- @arg has The last batch that the database has.
-- @arg fork The last batch of which Redis has lost nothing.
-- @arg drops The walk is to forget archived missions that the database does not have.
-- @arg entry For the audit: {action, actor, note}.
local call = require 'storage/call'
local counters = require 'storage/counters'
local maintenance = require 'storage/maintenance'
local ledger = require 'sql/ledger'
local marks = require 'sql/marks'

local args = call.args

if ledger.number('confirmed') ~= args.confirmed then call.refuse(409, 'copy_overtaken', 'copy_overtaken') end
local earlier = ledger.record('walk') or { fork = 0, suspect = 0 }
local is_still_recovering = earlier.fork < earlier.suspect
ledger.set('walk', {
  after = 0,
  last = counters.read('mission'),
  fork = is_still_recovering and math.min(earlier.fork, args.fork) or args.fork,
  suspect = args.has,
  drops = args.drops or earlier.drops,
})
ledger.set('confirmed', args.has)
ledger.set('stamp', math.min(ledger.number('stamp'), args.has))
ledger.set('sealed', nil)
-- This also overtakes any batch that is being read.
maintenance.copy_clock = math.max((maintenance.copy_clock or 0) + 1, args.has)
redis.call('SET', maintenance.COPY_CLOCK, string.format('%d', maintenance.copy_clock))
args.entry.kind = 'history'
marks.audit(args.entry)
return 'true'
