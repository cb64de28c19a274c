#!lua flags=no-writes
-- A batch of the brain's paths.
-- @arg after? The path after which the batch starts.
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'

return json.batch(files.under('', call.args.after, 501), 500, cjson.encode)
