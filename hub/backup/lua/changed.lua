#!lua flags=allow-oom
-- Pops a batch of the records that have changed during an export and must be read again, each as `<section>:<id>`.
-- @args backup/lock
local maintenance = require 'storage/maintenance'
local lock = require 'backup/lock'

lock.must_be_mine()
return redis.call('SPOP', maintenance.CHANGED, 500)
