#!lua flags=allow-oom
-- Asks the scribe for a file's git history. Answers {ticket, file, pending: how many of its writes git lacks}.
-- @args access/writer
-- @arg spellings The spellings of the file's path: see `names`.
-- @arg limit How many commits are wanted.
-- @arg ttl How long the question is kept, in ms.
-- @arg is_patient Answer null while git lacks a write to the file.
-- @arg waits_for_moves Answer null, and do not refuse, while a walled caller must wait for a folder's move.
local call = require 'storage/call'
local files = require 'brain/files'
local folders = require 'projects/folders'
local journal = require 'brain/journal'
local moves = require 'brain/moves'
local questions = require 'brain/questions'
local state = require 'brain/state'

local MOST = 64

local args = call.args
state.must_be_open()
local path = files.named(args.spellings)
folders.must_be_within_the_wall(path)
moves.must_be_over(path)
if not state.has_scribe() then state.refuse_without_scribe('no_scribe', 'no scribe has the folder') end
if args.is_patient and not journal.is_drained(path) then return 'null' end

-- Until a folder's move is committed, the file that git has at this path may belong to another project.
local is_moving = args.wall and redis.call('HEXISTS', journal.PENDING, '') == 1
if is_moving and args.waits_for_moves then return 'null' end
if is_moving or redis.call('ZCOUNT', questions.ASKED, call.now, '+inf') >= MOST then
  call.refuse(503, 'scribe_busy', 'the scribe is busy; ask again shortly', { may_have_happened = false })
end

local ticket = call.secret('history')
redis.call('ZREMRANGEBYSCORE', questions.ASKED, '-inf', call.now)
redis.call(
  'ZADD',
  questions.ASKED,
  call.now + args.ttl,
  cjson.encode({ ticket = ticket, path = path, limit = args.limit, is_walled = args.wall and true or false })
)
redis.call('PEXPIRE', questions.ASKED, args.ttl)
local pending = tonumber(redis.call('HGET', journal.PENDING, path)) or 0
return cjson.encode({ ticket = ticket, file = path, pending = pending })
