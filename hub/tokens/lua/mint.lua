#!lua
-- Mints a token, and answers {token, nonce}. The secret is derived from the nonce and the boss's token, so a retry can
-- be given the same secret although it is not stored.
-- @args access/writer
-- @arg token {agent, roles?, projects?: ids, daily_mb?, digests}
-- @arg nonce What the secret is derived from.
local call = require 'storage/call'
local counters = require 'storage/counters'
local json = require 'storage/json'
local idempotent = require 'storage/idempotent'
local marks = require 'sql/marks'
local projects = require 'projects/records'
local stream = require 'events/stream'
local tokens = require 'tokens/records'

local token = call.args.token

local function reply(memo)
  local minted = tokens.load(memo.id) or call.refuse(409, 'revoked', memo.id .. ' has been revoked since')
  return json.object({ token = tokens.view(minted), nonce = cjson.encode(memo.nonce) })
end

return idempotent(function()
  local granted = {
    { field = 'agent', new = token.agent },
    { field = 'projects', new = table.concat(token.projects or { '*' }, ', ') },
  }
  if token.roles and token.roles[1] then
    table.insert(granted, { field = 'roles', new = table.concat(token.roles, ', ') })
  end
  for at, id in ipairs(token.projects or {}) do
    token.projects[at] = projects.chosen(id).key
  end
  token.id, token.created_at = 'k-' .. counters.next('token'), call.now
  redis.call('HSET', tokens.RECORDS, token.id, cjson.encode(token))
  redis.call('HINCRBY', tokens.OWNERS, token.agent, 1)
  for _, digest in ipairs(token.digests) do
    redis.call('HSET', tokens.DIGESTS, digest, token.id)
  end
  stream.emit('token.created', cjson.encode({ id = token.id, agent = token.agent }))
  marks.audit({ kind = 'token', action = 'minted', subject = token.id, changes = granted })
  local memo = { id = token.id, nonce = call.args.nonce }
  return reply(memo), memo
end, reply)
