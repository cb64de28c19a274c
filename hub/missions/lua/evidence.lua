-- The brain images that a mission cites. Its `images` part is a list of {spellings, project?, in_text?}, where the first
-- spelling is the path as cited. One that is `in_text`, in the brief or an item, counts towards the revision, but only an
-- artifact's is served by the mission's links.
-- An image in a project's folder is tied to that project's key, so it follows a rename, and nothing that later happens to
-- the mission or to the id makes it show another project's file.
local call = require 'storage/call'
local images = require 'brain/images'
local projects = require 'projects/records'
local wall = require 'access/wall'

local evidence = {}

-- Artifacts have a limit of their own.
local MOST_IN_TEXT = 500

local function project_of(image)
  if image.project then return projects.load(image.project) end
  local id = projects.split(image.spellings[1])
  return id and projects.of_folder(id)
end

local function newest_citing(cited, path, in_text)
  for at = #cited, 1, -1 do
    if cited[at].spellings[1] == path and cited[at].in_text == in_text then return cited[at] end
  end
end

local function cite(cited, spellings, in_text)
  local project = project_of({spellings = spellings})
  if project and not wall.admits(project.key) then call.refuse(403, 'forbidden', 'this token cannot read ' .. spellings[1]) end
  local key, earlier = project and project.key or nil, newest_citing(cited, spellings[1], in_text)
  if not (earlier and earlier.project == key) then cited[#cited + 1] = {spellings = spellings, project = key, in_text = in_text} end
end

-- The part with more images in it. text: the stored part, or false; of_artifacts?, in_text?: lists of spellings
function evidence.with(text, of_artifacts, in_text)
  local cited = cjson.decode(text or '[]')
  for _, spellings in ipairs(of_artifacts or {}) do cite(cited, spellings) end
  for _, spellings in ipairs(in_text or {}) do
    if #cited < MOST_IN_TEXT then cite(cited, spellings, true) end
  end
  return cjson.encode(cited)
end

-- The image's spellings in a folder, or as they were cited.
local function spellings_in(folder, image)
  if not folder then return image.spellings end
  local paths = {}
  for at, path in ipairs(image.spellings) do paths[at] = folder .. select(2, projects.split(path)) end
  return paths
end

local function spellings_now(image)
  local project = project_of(image)
  return spellings_in(project and projects.folder(project), image)
end

-- Where the image that was cited as `path` is now; nil if it was not cited.
function evidence.locate(text, path)
  local image = newest_citing(cjson.decode(text or '[]'), path)
  return image and spellings_now(image)[1]
end

-- As JSON: for each path that an artifact cites, the version of its file, or false if there is none.
function evidence.versions(text)
  local versions = {}
  for _, image in ipairs(cjson.decode(text)) do
    if not image.in_text then versions[image.spellings[1]] = images.version(spellings_now(image)) end
  end
  return cjson.encode(versions)
end

-- A number that grows whenever one of the images is written or deleted, under any name that its folder has had.
function evidence.changes(text)
  local sum = 0
  for _, image in ipairs(cjson.decode(text)) do
    local project = project_of(image)
    for _, folder in ipairs(project and projects.all_folders(project) or {false}) do
      sum = sum + images.changes(spellings_in(folder, image))
    end
  end
  return sum
end

return evidence
