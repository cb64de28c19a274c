local exam = require 'storage/inspection'
local deliveries = require 'pokes/deliveries'
local pokes = require 'pokes/records'
local projects = require 'projects/records'

local checks = {}
local expect = exam.expect

function checks.pokes()
  expect(pokes.cursor(), 'has subscriptions, and no cursor')
  for _, id in ipairs(redis.call('SMEMBERS', exam.key)) do expect(pokes.field(id, 'config'), id .. ' has no record') end
end

function checks.poke(id)
  expect(redis.call('SISMEMBER', pokes.IDS, id) == 1, 'is not listed')
  expect(cjson.decode(pokes.field(id, 'config')).url and pokes.field(id, 'since'), 'is not whole')
  expect(not pokes.field(id, 'project') or projects.load(pokes.field(id, 'project')), 'follows no project')
end

checks['poke-queue'] = function(id)
  expect(pokes.is_active(id), 'belongs to no active subscription')
  exam.each_member(function(slot) expect(deliveries.load(id, slot), slot .. ' has no delivery') end)
end

checks['poke-deliveries'] = function(id)
  exam.each_field(function(slot) expect(exam.score(pokes.queue_key(id), slot), slot .. ' is never due') end)
end

checks['poke-state'] = exam.is_a('hash')
checks['poke-failures'] = exam.is_a('list')
checks['poke-beat'] = exam.expires

return checks
