#!lua
-- The boss's decision, made on a capability page.
-- token; note?; revision?: the one that the form showed; approve?: on an answer link, close the mission instead
-- rulings: [{id, verdict?, comment?}], one for each item on the form, changed or not
local call = require 'storage/call'
local actors = require 'missions/actors'
local answer = require 'missions/answer'
local apply = require 'missions/change'
local links = require 'missions/links'
local parts = require 'missions/parts'

local args = call.args

local DECISIONS = {
  approve = {status = 'done', note = 'approved'},
  sendback = {status = 'queued', missing = 'Write a note that says what to change.'},
  answer = {status = 'queued', missing = 'Write your answer first.'},
}

-- Later, on an item that someone else ruled on, takes that advice off it: only what the boss accepted stands.
local function verdicts(mission)
  local items, changed = parts.items(mission), {}
  for _, ruling in ipairs(args.rulings) do
    local item = parts.item(items, ruling.id)
    local own = item.verdict_by == 'human'
    ruling.verdict = ruling.verdict or (own and item.verdict) or 'proposed'
    local new_verdict = ruling.verdict ~= item.verdict or (ruling.verdict ~= 'proposed' and not own)
    local new_comment = ruling.comment and ruling.comment ~= (own and item.comment or '')
    if new_verdict or new_comment then changed[#changed + 1] = ruling end
  end
  return changed[1] and changed or nil
end

return answer(function()
  local mission, kind = links.open(args.token)
  if kind == 'answer' and args.approve then kind = 'approve' end
  local decision = DECISIONS[kind]

  if not (args.note or decision.note) then call.refuse(400, 'invalid', decision.missing, {field = 'note'}) end

  apply(mission, actors.named('human'), {
    if_revision = args.revision,
    status = decision.status,
    note = args.note or decision.note,
    verdicts = verdicts(mission),
  })
  return mission, {decision = kind}
end)
