#!lua flags=allow-oom
-- Takes some of the records that have changed since they may have been read, each as `<section>:<id>`.
-- @args backup/lock
local maintenance = require 'storage/maintenance'
local lock = require 'backup/lock'

lock.must_be_mine()
return redis.call('SPOP', maintenance.CHANGED, 500)
