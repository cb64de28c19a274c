-- The keys that a caller is checked against. The `tokens` subject writes them.
local call = require 'storage/call'

local credentials = {
  SESSIONS = call.prefix .. 'session:',
  TOKENS = call.prefix .. 'tokens',
  OWNERS = call.prefix .. 'token-owners',
}

function credentials.has_own_token(name)
  return redis.call('HEXISTS', credentials.OWNERS, name) == 1
end

return credentials
