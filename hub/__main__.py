from hub.base.process import run
from hub.server import serve

run("hub", serve)
