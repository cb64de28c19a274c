local exam = require 'storage/inspection'
local files = require 'brain/files'
local images = require 'brain/images'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local state = require 'brain/state'

local checks = {}
local expect = exam.expect

local function is_whole(path)
  local whole = files.version(path) and exam.score(files.PATHS, path) and redis.call('EXISTS', files.key(path)) == 1
  expect(whole, path .. ' lacks its content, its version or its place in the list')
end

function checks.brain()
  expect(not state.get('problem'), 'the scribe cannot go on: ' .. (state.get('problem') or ''))
  expect(state.number('bytes') >= files.OVERHEAD * redis.call('ZCARD', files.PATHS), 'counts too few bytes')
  local waiting = redis.call('XLEN', journal.KEY) > 0
  expect(waiting == (state.number('journal_bytes') ~= 0), 'miscounts the journal')
  expect(waiting == (redis.call('EXISTS', journal.PENDING) == 1), 'disagrees with the journal on whether writes wait')
  for _, move in ipairs(moves.all()) do
    local first = move.after and files.under(move.from, nil, 1)[1]
    local is_passed_over = first and moves.awaits(move, first) and first ~= files.under(move.from, move.after, 1)[1]
    expect(move.to and move.version and not is_passed_over, 'has lost track of the move of ' .. move.from)
  end
end

checks['brain-file'] = is_whole
checks['brain-paths'] = function() exam.each_member(is_whole) end
checks['brain-versions'] = checks['brain-paths']
checks['brain-problems'] = function() exam.each_field(is_whole) end
checks['brain-spellings'] = function() exam.each_field(function(_, path) is_whole(path) end) end

checks['brain-appended'] = function()
  exam.each_field(function(path, since)
    expect(tonumber(since) < (files.version(path) or 0), 'holds ' .. path .. ', which has had no append')
  end)
end

checks['brain-journal'] = function()
  local _, text = journal.next()
  expect(not journal.is_drained(journal.subject(cjson.decode(text))), 'starts with an entry that is not counted')
end

checks['brain-pending'] = function()
  exam.each_field(function(path, count) expect(tonumber(count) > 0, 'miscounts ' .. path) end)
end

checks['brain-image-changes'] = function()
  exam.each_field(function(path, count) expect(images.is_image(path) and tonumber(count) > 0, 'miscounts ' .. path) end)
end

checks['brain-stale'] = exam.is_a('set')
checks['brain-unfit'] = exam.is_a('set')
checks['brain-sweeps'] = exam.is_a('set')
checks['brain-swept'] = exam.expires
checks['brain-questions'] = exam.expires
checks['brain-answer'] = exam.expires

return checks
