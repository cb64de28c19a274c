#!lua flags=no-writes
-- A batch of the brain's paths, in alphabetical order.
-- @arg prefix What the paths start with.
-- @arg after? The path after which the batch starts.
-- @arg count How many are wanted.
local call = require 'storage/call'
local json = require 'storage/json'
local files = require 'brain/files'
local moves = require 'brain/moves'
local state = require 'brain/state'

local args = call.args
state.must_be_open()
moves.must_be_over(args.prefix)
return json.batch(files.under(args.prefix, args.after, args.count + 1), args.count, cjson.encode)
