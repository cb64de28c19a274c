#!lua flags=no-writes
-- Answers {mission, actions}, read in one step, so that the actions are for the revision that is shown.
-- @args access/reader missions/lending
-- @arg number The mission's number.
-- @arg agent? Who would act. With none, there are no actions.
-- @arg strict The hub is in strict mode.
local call = require 'storage/call'
local json = require 'storage/json'
local actions = require 'missions/actions'
local actors = require 'missions/actors'
local missions = require 'missions/records'

local mission, agent = missions.get(call.args.number), call.args.agent
return json.object({
  mission = missions.view(mission),
  actions = agent and actions(mission, actors.named(agent)) or '[]',
})
