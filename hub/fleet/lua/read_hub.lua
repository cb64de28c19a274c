#!lua flags=no-writes
-- Answers {paused}.
-- @args access/reader
local pauses = require 'missions/pauses'

return cjson.encode({ paused = pauses.of_hub() })
