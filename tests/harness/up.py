"""`bureau up`, as a user starts it."""

import os
import signal
import subprocess
import sys

from tests.harness.client import Client
from tests.harness.processes import Process, clean_environment, free_port


class Up(Process):
    def __init__(self, folder, command=(sys.executable, "-m", "hub.cli"), verb="up", **settings):
        self.data = folder / "bureau-data"
        settings = {"PORT": free_port()} | settings
        super().__init__([*command, verb], clean_environment(**settings), settings["PORT"], cwd=folder)

    def ready(self):
        return self.until(lambda: "Bureau is up" in self.output)

    def client(self, token="token"):
        return Client(self.url, (self.data / token).read_text().strip())

    def children(self):
        """Process ids by name."""
        table = subprocess.check_output(["ps", "-ww", "-A", "-o", "ppid=,pid=,args="], text=True)
        rows = (line.split() for line in table.splitlines())
        return {row[-1] if "-m" in row else "redis": int(row[1]) for row in rows if int(row[0]) == self.pid}

    def crash(self):
        """kill -9 of every process. The supervisor is frozen first, so that it revives none."""
        children = self.children()
        self.signal(signal.SIGSTOP)
        for pid in children.values():
            os.kill(pid, signal.SIGKILL)
        self.kill()


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
