-- The brain's keys, and how each is checked and exported: see `storage/inspection`.
local inspection = require 'storage/inspection'
local files = require 'brain/files'
local images = require 'brain/images'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local state = require 'brain/state'

local expect = inspection.expect

-- drop?: a repair that takes the path out of the index in hand
local function is_whole(path, drop)
  local has_version, has_content = files.version(path), redis.call('EXISTS', files.key(path)) == 1
  local is_gone = not (has_version or has_content)
  if not expect(has_version and has_content, path .. ' lacks its content or its version', is_gone and drop) then
    return
  end
  expect(
    inspection.score(files.PATHS, path),
    path .. ' is missing from the list',
    inspection.command('ZADD', files.PATHS, 0, path)
  )
  -- Where case counts, this index is not used, and deleting `A.md` takes the entry that `a.md` shared with it.
  local needs_its_spelling = inspection.repairs or state.get('ignores_case')
  expect(
    not needs_its_spelling or redis.call('HEXISTS', files.SPELLINGS, path:lower()) == 1,
    path .. ' cannot be found in another letter case',
    inspection.command('HSET', files.SPELLINGS, path:lower(), path)
  )
end

local function check_brain()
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

local function check_brain_paths()
  inspection.each_member(function(path)
    is_whole(path, inspection.drop_member(path))
  end)
end
local function check_brain_problems()
  inspection.each_field(function(path)
    is_whole(path, inspection.drop_field(path))
  end)
end
local function check_brain_spellings()
  inspection.each_field(function(lower, path)
    is_whole(path, inspection.drop_field(lower))
  end)
end

local function check_brain_appended()
  inspection.each_field(function(path, since)
    expect(
      tonumber(since) < (files.version(path) or 0),
      'holds ' .. path .. ', which has had no append',
      inspection.drop_field(path)
    )
  end)
end

local function check_brain_journal()
  local _, text = journal.next()
  expect(not journal.is_drained(journal.subject(cjson.decode(text))), 'starts with an entry that is not counted')
end

local function check_brain_pending()
  inspection.each_field(function(path, count)
    expect(tonumber(count) > 0, 'miscounts ' .. path)
  end)
end

local function check_brain_image_changes()
  inspection.each_field(function(path, count)
    expect(images.is_image(path) and tonumber(count) > 0, 'miscounts ' .. path)
  end)
end

return {
  brain = { export = 'copy', check = check_brain },
  ['brain-file'] = { export = 'records', check = is_whole },
  ['brain-paths'] = { export = 'rebuild', check = check_brain_paths },
  ['brain-versions'] = { export = 'records', check = check_brain_paths },
  ['brain-problems'] = { export = 'records', check = check_brain_problems },
  ['brain-spellings'] = { export = 'rebuild', check = check_brain_spellings, index = 'hash' },
  ['brain-appended'] = { export = 'copy', check = check_brain_appended },
  ['brain-image-changes'] = { export = 'copy', check = check_brain_image_changes },
  ['brain-journal'] = { export = 'copy', check = check_brain_journal },
  ['brain-pending'] = { export = 'copy', check = check_brain_pending },
  ['brain-stale'] = { export = 'copy', check = inspection.is_a('set') },
  ['brain-unfit'] = { export = 'copy', check = inspection.is_a('set') },
  ['brain-sweeps'] = { export = 'never', check = inspection.is_a('set') },
  ['brain-swept'] = inspection.EXPIRING,
  ['brain-questions'] = inspection.EXPIRING,
  ['brain-answer'] = inspection.EXPIRING,
}
