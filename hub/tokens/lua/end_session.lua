#!lua flags=allow-oom
-- digest
local call = require 'storage/call'
local stream = require 'events/stream'

if redis.call('DEL', call.SESSIONS .. call.args.digest) == 1 then
  stream.announce('session.ended', cjson.encode({session = call.args.digest}))
  -- Every boardroom socket looks again at whether it may stay.
  redis.call('PUBLISH', call.prefix .. 'rooms', '* ')
end
return 'true'
