-- Redis runs Lua 5.1, and gives every script these globals.
std = 'lua51'
read_globals = { 'redis', 'cjson', 'struct', 'KEYS', 'ARGV' }
max_line_length = 120
