from hub.base.process import run
from poker.service import poke

run("poker", poke)
