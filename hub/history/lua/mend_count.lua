#!lua flags=allow-oom
-- Corrects how many archived missions an index counts.
-- @arg name The index's name.
-- @arg change What to add.
local call = require 'storage/call'
local index = require 'missions/index'

index.count_archived(call.prefix .. call.args.name, call.args.change)
return 'true'
