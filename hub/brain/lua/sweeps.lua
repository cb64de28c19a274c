-- A caller who asks for a sweep holds a ticket, under which the scribe leaves the outcome.
local call = require 'storage/call'

local sweeps = { ASKED = call.prefix .. 'brain-sweeps' } -- set of tickets

function sweeps.outcome_key(ticket)
  return call.prefix .. 'brain-swept:' .. ticket
end

return sweeps
