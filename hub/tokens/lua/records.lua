-- A minted token is {id, agent, roles?, projects?, daily_mb?, created_at, digests}. Only digests of its two secrets are
-- kept.
local call = require 'storage/call'
local credentials = require 'access/credentials'
local json = require 'storage/json'
local projects = require 'projects/records'
local space = require 'access/space'

local tokens = {
  RECORDS = credentials.TOKENS, -- hash: id -> record
  OWNERS = credentials.OWNERS, -- hash: agent -> how many it has
  DIGESTS = call.prefix .. 'token-digests', -- hash: digest -> id
}

function tokens.load(id)
  local text = id and redis.call('HGET', tokens.RECORDS, id)
  return text and cjson.decode(text) or nil
end

function tokens.get(id)
  return tokens.load(id) or call.refuse(404, 'not_found', 'not_found: there is no such token')
end

function tokens.view(token)
  local walled = {}
  for at, key in ipairs(token.projects or {}) do
    walled[at] = cjson.encode(projects.load(key))
  end
  return json.object({
    record = cjson.encode(token),
    projects = json.array(walled),
    used_today = space.used_today(token.id),
  })
end

return tokens
