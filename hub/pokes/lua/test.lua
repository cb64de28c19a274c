#!lua
-- Enables a subscription and queues a delivery to it. Answers the delivery's id.
-- id; delivery; backlog
local call = require 'storage/call'
local once = require 'storage/once'
local deliveries = require 'pokes/deliveries'
local pokes = require 'pokes/records'

local args = call.args

return once(function()
  pokes.must_exist(args.id)
  pokes.enable(args.id)
  deliveries.add(args.id, args.delivery)
  return cjson.encode(args.delivery.id)
end)
