-- Works out a mission's new items and artifacts. It may refuse, so it writes nothing.
local call = require 'storage/call'
local evidence = require 'missions/evidence'
local missions = require 'missions/records'

local parts = {}

local MOST = {items = 500, artifacts = 1000}
local MOST_BYTES = 8 * 1024 * 1024

local function over_limit(part, limit)
  call.refuse(400, 'invalid', part .. ': a mission holds at most ' .. limit, {field = part})
end

local function count(mission, part, added)
  local total = (mission[part .. '_total'] or 0) + #added
  if total > MOST[part] then over_limit(part, MOST[part] .. ' ' .. part) end
  mission[part .. '_total'] = total
end

function parts.items(mission)
  return mission.items_total and cjson.decode(missions.part(mission, 'items')) or {}
end

function parts.item(items, id)
  return items[tonumber(id:match('^i([1-9]%d*)$'))]
    or call.refuse(400, 'invalid', 'verdicts: this mission has no item "' .. id .. '"', {field = 'verdicts'})
end

-- Of a form's rulings, one for each item whether touched or not, those that change something; nil for none.
-- Later, on an item that someone else ruled on, takes that advice off it: only what the decider accepted stands.
function parts.new_verdicts(mission, rulings, actor)
  local items, changed = parts.items(mission), {}
  for _, ruling in ipairs(rulings) do
    local item = parts.item(items, ruling.id)
    local own = item.verdict_by == actor.by
    ruling.verdict = ruling.verdict or (own and item.verdict) or 'proposed'
    local new_verdict = ruling.verdict ~= item.verdict or (ruling.verdict ~= 'proposed' and not own)
    local new_comment = ruling.comment and ruling.comment ~= (own and item.comment or '')
    if new_verdict or new_comment then changed[#changed + 1] = ruling end
  end
  return changed[1] and changed or nil
end

function parts.count_undecided(mission, items)
  mission.undecided = nil
  for _, item in ipairs(items) do
    if item.verdict == 'proposed' then mission.undecided = (mission.undecided or 0) + 1 end
  end
end

-- Returns the log line.
local function rule(items, verdicts, actor)
  local said = {}
  for _, given in ipairs(verdicts) do
    local item = parts.item(items, given.id)
    if call.args.strict and item.verdict_by == 'human' and not actor.boss then
      call.refuse(403, 'forbidden', 'the boss has ruled on ' .. item.id .. '; only the boss changes that verdict')
    end
    local comment = given.comment ~= '' and given.comment or nil
    if given.comment or item.verdict_by ~= actor.by then item.comment = comment end
    item.verdict, item.verdict_by = given.verdict, actor.by
    said[#said + 1] = item.id .. ' ' .. item.verdict .. (comment and ' (' .. comment .. ')' or '')
  end
  return 'verdicts: ' .. table.concat(said, ' · ')
end

local function with_artifacts(mission, added, actor)
  for _, artifact in ipairs(added) do artifact.ts, artifact.by = call.now, actor.by end
  local stored, text = missions.part(mission, 'artifacts'), cjson.encode(added)
  return stored and stored:sub(1, -2) .. ',' .. text:sub(2) or text
end

-- Returns the JSON texts of the parts that change, and the verdicts' log line.
function parts.changed(mission, change, actor)
  local texts, verdict_line = {}, nil

  if change.items or change.verdicts then
    local items = parts.items(mission)
    if change.items then count(mission, 'items', change.items) end
    for _, item in ipairs(change.items or {}) do
      item.id, item.verdict = 'i' .. (#items + 1), 'proposed'
      items[#items + 1] = item
    end
    if change.verdicts then verdict_line = rule(items, change.verdicts, actor) end
    parts.count_undecided(mission, items)
    texts.items = cjson.encode(items)
  end

  if change.artifacts then
    count(mission, 'artifacts', change.artifacts)
    texts.artifacts = with_artifacts(mission, change.artifacts, actor)
  end

  if change.images or change.shown_images then
    local stored = missions.part(mission, 'images')
    local text = evidence.with(stored, change.images, change.shown_images)
    texts.images, mission.has_images = text ~= stored and text or nil, true
  end

  for part, text in pairs(texts) do
    if #text > MOST_BYTES then over_limit(part, '8 MiB of ' .. part) end
  end
  return texts, verdict_line
end

return parts
