-- The phrases that the chair, the minutes and a mission's log share.
local wording = {}

-- A name is shown with its seat, since two agents in the lobby may share a name, and so that none can pose as the boss.
function wording.agent(seat)
  return seat.name .. ' (seat ' .. seat.number .. ')'
end

function wording.options(options)
  local listed = {}
  for at, option in ipairs(options) do
    listed[at] = string.char(64 + at) .. ') ' .. option
  end
  return table.concat(listed, '  ')
end

function wording.result(result)
  local tally, cast = {}, 0
  for at, option in ipairs(result.options) do
    tally[at], cast = option .. ' ' .. result.counts[at], cast + result.counts[at]
  end
  if cast == 0 then return 'No option wins: nobody voted, so the vote is abandoned.' end
  local verdict = result.winner and '"' .. result.winner .. '" wins' or 'No option wins'
  return verdict .. ' (' .. table.concat(tally, ', ') .. ').'
end

return wording
