from hub.process import run
from hub.server import serve

run("hub", serve)
