-- The keys of tokens and sessions, and how each is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'
local projects = require 'projects/records'
local tokens = require 'tokens/records'

local expect = inspection.expect

-- By agent, how many tokens it has.
local function count_tokens()
  local counts = {}
  for _, text in ipairs(redis.call('HVALS', tokens.RECORDS)) do
    local agent = cjson.decode(text).agent
    counts[agent] = (counts[agent] or 0) + 1
  end
  return counts
end

local function check_tokens()
  inspection.each_field(function(id)
    inspection.is_counted('token', id:match('%d+'), id)
    local token = tokens.load(id)
    expect(
      redis.call('HEXISTS', tokens.OWNERS, token.agent) == 1,
      id .. ' does not protect its name',
      inspection.command('HSET', tokens.OWNERS, token.agent, 1)
    )
    for _, digest in ipairs(token.digests) do
      expect(
        redis.call('HGET', tokens.DIGESTS, digest) == id,
        id .. ' cannot be found by its digest',
        inspection.command('HSET', tokens.DIGESTS, digest, id)
      )
    end
    for _, key in ipairs(token.projects or {}) do
      expect(projects.load(key), id .. ' is limited to no project')
    end
  end)
end

local function check_token_digests()
  inspection.each_field(function(digest, id)
    local digests = (tokens.load(id) or {}).digests or {}
    expect(
      digests[1] == digest or digests[2] == digest,
      'holds a digest that ' .. id .. ' does not have',
      inspection.drop_field(digest)
    )
  end)
end

local function check_token_usage()
  inspection.each_field(function(id, text)
    expect(tokens.load(id) and text:find('^%d+ %d+$'), 'is wrong about ' .. id, inspection.drop_field(id))
  end)
end

local function check_token_owners()
  local counts = count_tokens()
  inspection.each_field(function(agent, count)
    local recount = counts[agent] and inspection.command('HSET', tokens.OWNERS, agent, counts[agent])
    expect(tonumber(count) == counts[agent], 'miscounts ' .. agent, recount or inspection.drop_field(agent))
  end)
end

return {
  tokens = { export = 'copy', check = check_tokens },
  ['token-digests'] = { export = 'copy', index = 'hash', check = check_token_digests },
  ['token-owners'] = { export = 'copy', index = 'hash', check = check_token_owners },
  ['token-usage'] = { export = 'copy', check = check_token_usage },
  ['mcp-token'] = { export = 'copy', check = inspection.is_a('string') },
  session = inspection.EXPIRING,
}
