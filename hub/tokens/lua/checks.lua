local exam = require 'storage/inspection'
local projects = require 'projects/records'
local tokens = require 'tokens/records'

local checks = {['mcp-token'] = exam.is_a('string'), session = exam.expires}
local expect = exam.expect

function checks.tokens()
  exam.each_field(function(id)
    local token = tokens.load(id)
    expect(redis.call('HEXISTS', tokens.OWNERS, token.agent) == 1, id .. ' does not protect its name')
    for _, digest in ipairs(token.digests) do
      expect(redis.call('HGET', tokens.DIGESTS, digest) == id, id .. ' cannot be found by its digest')
    end
    for _, key in ipairs(token.projects or {}) do expect(projects.load(key), id .. ' is limited to no project') end
  end)
end

checks['token-digests'] = function()
  exam.each_field(function(_, id) expect(tokens.load(id), 'holds a digest of ' .. id .. ', which is no token') end)
end

checks['token-usage'] = function()
  exam.each_field(function(id, text)
    expect(tokens.load(id) and text:find('^%d+ %d+$'), 'is wrong about ' .. id)
  end)
end

checks['token-owners'] = function()
  exam.each_field(function(agent, count) expect(tonumber(count) > 0, 'miscounts ' .. agent) end)
end

return checks
