-- Only the scribe has the git repo, so a replica asks it for a file's history and waits for the answer under a ticket.
-- Both keys expire, so nothing is left behind by a replica or a scribe that dies.
local call = require 'storage/call'

local questions = { ASKED = call.prefix .. 'brain-questions' } -- sorted set: a question's JSON, scored by its deadline

function questions.answer_key(ticket)
  return call.prefix .. 'brain-answer:' .. ticket
end

return questions
