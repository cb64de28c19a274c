-- How far the migration under way has come: {format, step, cursor}. `format` is the one that it leads to, `step` counts
-- from 0, and `cursor` is the step's own, 0 at its start.
-- @args missions/settings
-- @arg at The position of the batch that the caller means to do.
-- @arg seed Random text, from which links are made.
local call = require 'storage/call'

local progress = { KEY = call.prefix .. 'migration' }

function progress.read()
  local text = redis.call('GET', progress.KEY)
  return text and cjson.decode(text) or nil
end

function progress.write(at)
  redis.call('SET', progress.KEY, cjson.encode(at))
end

-- Does the batch at args.at, unless another process has done it. `work` is given the cursor, and returns the next
-- one, or nil when the step is over.
function progress.batch(work)
  local at, asked = progress.read(), call.args.at
  local is_next = at and at.format == asked.format and at.step == asked.step and at.cursor == asked.cursor
  if not is_next then return 'false' end
  local cursor = work(at.cursor)
  progress.write({ format = at.format, step = cursor and at.step or at.step + 1, cursor = cursor or 0 })
  return 'true'
end

return progress
