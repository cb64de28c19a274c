#!lua flags=allow-oom
-- Drops a batch of the oldest messages, and corrects any that are dated in the future (see `clock`). Answers what
-- `due.report` gives.
-- @arg max_age How long a message is kept, in ms.
local call = require 'storage/call'
local maintenance = require 'storage/maintenance'
local due = require 'storage/due'
local clock = require 'messages/clock'
local messages = require 'messages/records'

local BATCH = 50

local function take_out_of_boxes(number)
  local text = messages.text(number)
  call.spend(#text)
  for _, box in ipairs(messages.boxes(cjson.decode(text))) do
    redis.call('ZREM', box, number)
  end
end

local old = redis.call('ZRANGE', messages.ALL, '-inf', call.now - call.args.max_age, 'BYSCORE', 'LIMIT', 0, BATCH)
for _, number in ipairs(old) do
  if call.has_done_enough() then return due.report(true) end
  if not due.attempt(messages.ALL, number, take_out_of_boxes) then redis.call('ZREM', messages.ALL, number) end
  redis.call('HDEL', messages.RECORDS, number)
  maintenance.note_change('messages', number)
end
return due.report(clock.mend() or #old == BATCH)
