#!lua flags=no-writes
-- Answers how a folder is spelt in the brain: a list, which is empty if there is no such folder.
-- @arg spellings The spellings of its path, each ending in a slash: see `names`.
local call = require 'storage/call'
local moves = require 'brain/moves'
local names = require 'brain/names'
local state = require 'brain/state'

local spellings = call.args.spellings
state.must_be_open()
moves.must_be_over(spellings[#spellings])
local folders, rests = names.deepest_folders(spellings)
return rests[1] == '' and cjson.encode(folders) or '[]'
