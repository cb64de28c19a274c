-- The brain images that a mission's artifacts cite. Its `images` part is a list of {spellings, project?}, where the
-- first spelling is the path as cited. An image in a project's folder is tied to that project's key, so it follows a
-- rename, and nothing that later happens to the mission or to the id makes it show another project's file.
local call = require 'storage/call'
local images = require 'brain/images'
local projects = require 'projects/records'
local wall = require 'access/wall'

local evidence = {}

local function project_of(image)
  if image.project then return projects.load(image.project) end
  local id = projects.split(image.spellings[1])
  return id and projects.of_folder(id)
end

local function newest_citing(cited, path)
  for at = #cited, 1, -1 do
    if cited[at].spellings[1] == path then return cited[at] end
  end
end

-- The part with more images in it. text: the stored part, or false; added: a list of spellings
function evidence.with(text, added)
  local cited = cjson.decode(text or '[]')
  for _, spellings in ipairs(added) do
    local project = project_of({spellings = spellings})
    if project and not wall.admits(project.key) then call.refuse(403, 'forbidden', 'this token cannot read ' .. spellings[1]) end
    local key, earlier = project and project.key or nil, newest_citing(cited, spellings[1])
    if not (earlier and earlier.project == key) then cited[#cited + 1] = {spellings = spellings, project = key} end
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

-- As JSON: for each cited path, the version of its file, or false if there is none.
function evidence.versions(text)
  local versions = {}
  for _, image in ipairs(cjson.decode(text)) do versions[image.spellings[1]] = images.version(spellings_now(image)) end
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
