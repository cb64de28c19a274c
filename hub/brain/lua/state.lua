-- What the hub knows of the brain as a whole, in one hash:
--   bytes, journal_bytes  what the files and the journal take
--   commit                the last commit that Redis has taken in; '' for an empty repo; nil until a scribe has one
--   open                  the files have been loaded from the repo, so calls may use them
--   scribe, scribe_until  the id of the scribe's folder, and when its seat expires (see `hold_seat`)
--   ignores_case          that folder's disk ignores letter case
--   recent                the last commits, as JSON
--   problem, push_problem why the scribe, or its push, cannot go on
--   resave                during a recovery, the path up to which the files have been journalled again
--   moves                 the folders that are moving, as JSON: see brain/moves
local call = require 'storage/call'

local state = { KEY = call.prefix .. 'brain' }

function state.get(field)
  return redis.call('HGET', state.KEY, field) or nil
end

function state.number(field)
  return tonumber(state.get(field)) or 0
end

function state.set(field, value)
  if value then
    redis.call('HSET', state.KEY, field, value)
  else
    redis.call('HDEL', state.KEY, field)
  end
end

function state.add(field, amount)
  if amount ~= 0 then redis.call('HINCRBY', state.KEY, field, amount) end
end

function state.has_scribe()
  return state.number('scribe_until') > call.now
end

function state.refuse_without_scribe(code, what)
  local why = state.get('problem') or 'start `python -m sweeper` where the folder is'
  call.refuse(503, code, what .. ': ' .. why, { may_have_happened = false })
end

function state.must_be_open()
  if not state.get('open') then state.refuse_without_scribe('brain_closed', 'no scribe has loaded the brain yet') end
end

-- Refuses a former scribe, such as one whose process was paused while another took over.
function state.must_be_scribe()
  if state.get('scribe') ~= call.args.scribe then
    call.refuse(409, 'not_scribe', 'another sweeper, with a folder of its own, is the scribe')
  end
end

return state
