-- What each status means. `rules` says who may move a mission; `move` does it.
local statuses = {
  --              has a holder and a lease    is over          what arriving here emits
  queued      = {                                              event = 'task.requeued'},
  claimed     = {leased = true,                                event = 'task.updated'},
  in_progress = {leased = true,                                event = 'task.updated'},
  blocked     = {                                              event = 'task.blocked'},
  review      = {                                              event = 'task.review'},
  done        = {                             closed = true,   event = 'task.done'},
  failed      = {                             closed = true,   event = 'task.failed'},
  discarded   = {                             closed = true,   event = 'task.updated'},
}

statuses.OPEN = {'queued', 'claimed', 'in_progress', 'blocked', 'review'}
statuses.CLOSED = {'done', 'failed', 'discarded'}
statuses.ALL = {'queued', 'claimed', 'in_progress', 'blocked', 'review', 'done', 'failed', 'discarded'}
statuses.GATES = {'boss', 'critic'}

return statuses
