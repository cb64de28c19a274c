#!lua flags=allow-oom
-- Takes the scribe's answer away, or answers null while there is none.
-- @args access/reader
-- @arg ticket As `ask_history` gave it.
-- @arg file Likewise.
local call = require 'storage/call'
local folders = require 'projects/folders'
local questions = require 'brain/questions'

-- A project's id can pass to another while a question waits.
folders.must_be_within_the_wall(call.args.file)
return redis.call('GETDEL', questions.answer_key(call.args.ticket)) or 'null'
