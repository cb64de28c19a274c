-- Only the scribe has the git repo, so a replica asks it for a file's history and waits for the answer under a ticket.
-- Both keys expire, so nothing is left behind by a replica or a scribe that dies.
local call = require 'storage/call'
local projects = require 'projects/records'
local wall = require 'access/wall'

local questions = {ASKED = call.prefix .. 'brain-questions'}  -- sorted set: a question's JSON, scored by its deadline

function questions.answer_key(ticket)
  return call.prefix .. 'brain-answer:' .. ticket
end

-- A project's id can pass to another while a question waits.
function questions.must_be_within_the_wall(path)
  local id = call.args.wall and projects.split(path)
  local project = id and projects.find(id)
  if id and not (project and wall.admits(project.key)) then
    call.refuse(403, 'forbidden', 'projects/' .. id .. "/ is not the folder of one of this token's projects")
  end
end

return questions
