#!lua flags=allow-oom
-- Takes a delivery that is due, or answers null. Its due time moves `lease` ahead, so if this poker dies, the delivery
-- comes due again and another sends it.
-- @arg id The subscription's id.
-- @arg lease How long the poker has to send it, in ms.
local call = require 'storage/call'
local deliveries = require 'pokes/deliveries'

local id = call.args.id
local slot = deliveries.next_due(id)
if not slot then return 'null' end

local delivery = deliveries.load(id, slot)
delivery.attempts = delivery.attempts + 1
deliveries.schedule(id, delivery, call.now + call.args.lease)
return cjson.encode(delivery)
