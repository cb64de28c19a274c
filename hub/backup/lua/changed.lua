#!lua flags=allow-oom
-- Takes some of the records that have changed since they may have been read, each as `<section>:<id>`.
local call = require 'storage/call'
local gate = require 'backup/gate'

gate.must_be_mine()
return redis.call('SPOP', call.CHANGED, 500)
