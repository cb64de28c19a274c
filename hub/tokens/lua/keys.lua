-- The keys of tokens and sessions, and how each is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'
local projects = require 'projects/records'
local tokens = require 'tokens/records'

local expect = inspection.expect

local function recount(agent)
  return function()
    redis.call('HDEL', tokens.OWNERS, agent)
    for _, text in ipairs(redis.call('HVALS', tokens.RECORDS)) do
      if cjson.decode(text).agent == agent then redis.call('HINCRBY', tokens.OWNERS, agent, 1) end
    end
  end
end

local function check_tokens()
  inspection.each_field(function(id)
    local token = tokens.load(id)
    expect(
      redis.call('HEXISTS', tokens.OWNERS, token.agent) == 1,
      id .. ' does not protect its name',
      recount(token.agent)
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
    expect(tokens.load(id), 'holds a digest of ' .. id .. ', which is no token', inspection.drop_field(digest))
  end)
end

local function check_token_usage()
  inspection.each_field(function(id, text)
    expect(tokens.load(id) and text:find('^%d+ %d+$'), 'is wrong about ' .. id, inspection.drop_field(id))
  end)
end

local function check_token_owners()
  inspection.each_field(function(agent, count)
    expect(tonumber(count) > 0, 'miscounts ' .. agent, recount(agent))
  end)
end

return {
  tokens = { export = 'copy', check = check_tokens },
  ['token-digests'] = { export = 'copy', check = check_token_digests },
  ['token-owners'] = { export = 'copy', check = check_token_owners },
  ['token-usage'] = { export = 'copy', check = check_token_usage },
  ['mcp-token'] = { export = 'copy', check = inspection.is_a('string') },
  session = inspection.EXPIRING,
}
