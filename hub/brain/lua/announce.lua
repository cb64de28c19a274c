-- Emits `knowledge.written`, and returns the event's text. The event has the key of the project whose folder the file
-- is in. A later project may get a folder of the same name, and that project's tokens must not see this event.
local projects = require 'projects/records'
local stream = require 'events/stream'

return function(event)
  local id = projects.split(event.file)
  local project = id and projects.of_folder(id)
  event.key = project and project.key or nil
  local text = cjson.encode(event)
  stream.emit('knowledge.written', text)
  return text
end
