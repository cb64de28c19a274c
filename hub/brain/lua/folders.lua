#!lua flags=no-writes
-- Answers how a folder is spelt in the brain: a list, which is empty if there is no such folder.
-- @arg spellings Those of its path, ending in a slash.
local call = require 'storage/call'
local moves = require 'brain/moves'
local names = require 'brain/names'
local state = require 'brain/state'

local spellings = call.args.spellings
state.must_be_open()
moves.must_be_over(spellings[#spellings])
local folders, rests = names.deepest_folders(spellings)
return rests[1] == '' and cjson.encode(folders) or '[]'
