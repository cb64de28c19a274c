#!lua flags=no-writes
-- The text of the oldest question about a file's history whose caller still waits, or null.
local call = require 'storage/call'
local questions = require 'brain/questions'

return cjson.encode(redis.call('ZRANGE', questions.ASKED, call.now, '+inf', 'BYSCORE', 'LIMIT', 0, 1)[1] or cjson.null)
