"""`bureau demo`: a scratch hub with a scripted team."""

import asyncio
import os
import tempfile
import threading
from typing import NoReturn

from hub.base.settings import Settings
from hub.cli.up import start_everything
from hub.demo.team import play

PORT = "8200"
BANNER = "A demo: the agents are scripted, and nothing is kept."


def _start_the_team(address: str, settings: Settings) -> None:
    print(f"{BANNER} The office is at {address}/office.", flush=True)
    team = play(address, settings.token or "", settings.boss_token or "")
    threading.Thread(target=asyncio.run, args=[team], daemon=True).start()


def run_demo() -> NoReturn:
    # It must never touch the Redis, the brain or the receivers of a real hub.
    for name in [name for name in os.environ if name.upper().startswith("BUREAU_") or name.upper() == "HOST"]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="bureau-demo-") as folder:
        os.environ.update(BUREAU_DATA_DIR=folder, BUREAU_BANNER=BANNER, BUREAU_ROOM_ROUNDS="2")
        os.environ.setdefault("PORT", PORT)
        start_everything(Settings.load(), _start_the_team)
