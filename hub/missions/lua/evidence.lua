-- The brain images that a mission cites. Its `images` field is a list of {spellings, project?, in_text?}, where the
-- first spelling is the path as cited. An image is `in_text` if the brief or an item shows it. Such an image counts
-- towards the revision, but the mission's links serve only the images that artifacts cite.
--
-- An image in a project's folder is tied to that project's key. So it follows a rename, and neither moving the mission
-- nor reusing the project's id can make it show another project's file.
local call = require 'storage/call'
local images = require 'brain/images'
local projects = require 'projects/records'
local wall = require 'access/wall'

local evidence = {}

-- Images that artifacts cite need no limit here, since the number of artifacts is limited.
local MOST_IN_TEXT = 500
-- What looking one image up counts for in `call.spend`.
local LOOKUP_BYTES = 256

-- Caches `evidence.changes` by the text of an `images` field. That is safe because no script both changes an image and
-- reads a revision.
local sums = {}

local function project_of(image)
  if image.project then return projects.load(image.project) end
  local id = projects.split(image.spellings[1])
  return id and projects.of_folder(id)
end

local function newest_citing(cited, path)
  for at = #cited, 1, -1 do
    if cited[at].spellings[1] == path and not cited[at].in_text then return cited[at] end
  end
end

local function name_of(spellings, in_text)
  return (in_text and 'text ' or 'artifact ') .. spellings[1]
end

-- Adds an image to `cited`, unless it is there already. `newest` maps each `name_of` to its last entry in `cited`.
local function cite(cited, newest, spellings, in_text)
  local project = project_of({ spellings = spellings })
  if project and not wall.admits(project.key) then
    call.refuse(403, 'forbidden', 'this token cannot read ' .. spellings[1])
  end
  local key, name = project and project.key or nil, name_of(spellings, in_text)
  if newest[name] and newest[name].project == key then return end
  newest[name] = { spellings = spellings, project = key, in_text = in_text }
  cited[#cited + 1] = newest[name]
end

-- Returns the `images` field with more images added. `text` is the stored field, or false. `of_artifacts` and `in_text`
-- are optional lists of spellings.
function evidence.with(text, of_artifacts, in_text)
  local cited, newest = cjson.decode(text or '[]'), {}
  for _, image in ipairs(cited) do
    newest[name_of(image.spellings, image.in_text)] = image
  end
  for _, spellings in ipairs(of_artifacts or {}) do
    cite(cited, newest, spellings)
  end
  for _, spellings in ipairs(in_text or {}) do
    if #cited < MOST_IN_TEXT then cite(cited, newest, spellings, true) end
  end
  return cjson.encode(cited)
end

-- The image's spellings in a folder, or as they were cited.
local function spellings_in(folder, image)
  if not folder then return image.spellings end
  local paths = {}
  for at, path in ipairs(image.spellings) do
    paths[at] = folder .. select(2, projects.split(path))
  end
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
    call.spend(LOOKUP_BYTES)
    if not image.in_text then versions[image.spellings[1]] = images.version(spellings_now(image)) end
  end
  return cjson.encode(versions)
end

-- A number that grows whenever one of the images is written or deleted, under any name that its folder has had.
function evidence.changes(text)
  if sums[text] then return sums[text] end
  local sum = 0
  for _, image in ipairs(cjson.decode(text)) do
    call.spend(LOOKUP_BYTES)
    local project = project_of(image)
    for _, folder in ipairs(project and projects.all_folders(project) or { false }) do
      sum = sum + images.changes(spellings_in(folder, image))
    end
  end
  sums[text] = sum
  return sum
end

return evidence
