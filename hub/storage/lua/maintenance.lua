-- The state that says whether the data may be used just now. `serve` checks it before every ordinary script.
local call = require 'storage/call'

local maintenance = {
  -- A string: the stored format's number, or `1>2` while it is being migrated.
  FORMAT = call.prefix .. 'format',
  -- A string: a random mark by which a loss of the data is noticed. See storage/origin.py.
  BIRTH = call.prefix .. 'birth',
  -- A hash. While it exists, its `stage` is one of:
  --   reading    the data is being copied, so writes note what they change
  --   paused     writes wait
  --   importing  every call is refused, since the data is being replaced
  --   lost       every call is refused, since Redis came back empty
  STATE = call.prefix .. 'backup-stage',
  -- A set of `<section>:<id>`: the records that have changed while the data was being copied.
  CHANGED = call.prefix .. 'backup-changed',
  -- A string: the number of the last batch that was taken for the history database. It exists once the hub has one.
  COPY_CLOCK = call.prefix .. 'copy-clock',
  -- `serve` sets these: the format that this code knows, and the stage and the copy's clock when this run began.
  known_format = nil,
  stage = nil,
  copy_clock = nil,
}

-- Tells a running export to read this record again.
function maintenance.note_change(section, id)
  if maintenance.stage then redis.call('SADD', maintenance.CHANGED, section .. ':' .. id) end
end

return maintenance
