#!lua flags=no-writes
-- Answers the names of the commands that this user may not run, or that this server does not have. Each of ARGV is a
-- command with its arguments, separated by spaces. This script loads no module, since modules run commands that the
-- user may lack.
local missing = {}
for _, example in ipairs(ARGV) do
  local words = {}
  for word in example:gmatch('%S+') do
    words[#words + 1] = word
  end
  local exists, is_allowed = pcall(redis.acl_check_cmd, unpack(words))
  if not (exists and is_allowed) then missing[#missing + 1] = words[1] end
end
return missing
