#!lua flags=no-writes
-- The deliveries that gave up, newest first.
local json = require 'storage/json'
local deliveries = require 'pokes/deliveries'

return json.array(redis.call('LRANGE', deliveries.FAILURES, 0, -1))
