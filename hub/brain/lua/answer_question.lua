#!lua flags=allow-oom
-- Leaves the scribe's answer to a question about a file's history.
-- @args brain/scribe
-- @arg question The question's text.
-- @arg answer JSON.
local call = require 'storage/call'
local questions = require 'brain/questions'
local state = require 'brain/state'

local args = call.args
state.must_be_scribe()
local deadline = redis.call('ZSCORE', questions.ASKED, args.question)
if deadline then
  redis.call('ZREM', questions.ASKED, args.question)
  redis.call('SET', questions.answer_key(cjson.decode(args.question).ticket), args.answer, 'PXAT', deadline)
end
return 'true'
