#!lua
-- Expires a batch of overdue leases and lapses a batch of reservations. Answers whether more may be due.
local leases = require 'missions/leases'

return tostring(leases.settle_due(25))
