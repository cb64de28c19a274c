#!lua flags=allow-oom
-- Answers and deletes the scribe's reply to a question about a file's history. Answers null while there is none.
-- @args access/reader
-- @arg ticket As `ask_history` gave it.
-- @arg file The file's path, as `ask_history` gave it.
local call = require 'storage/call'
local folders = require 'projects/folders'
local questions = require 'brain/questions'

-- The wall is checked again, since the project's id may have passed to another project while the question waited.
folders.must_be_within_the_wall(call.args.file)
return redis.call('GETDEL', questions.answer_key(call.args.ticket)) or 'null'
