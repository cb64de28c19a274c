from hub.base.process import run
from sweeper.services import sweep

run("sweeper", sweep)
