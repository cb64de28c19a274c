"""Real processes for the tests: Redis, replicas, sweepers and nginx, all on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import redis
import yaml
from redis.backoff import NoBackoff
from redis.retry import Retry

from hub.cli.embedded import installed
from tests.harness.forking import Forked
from tests.harness.waiting import until

ROOT = Path(__file__).parents[2]

# Below the ports that the kernel hands out, and apart for each worker, so that nothing takes one between restarts.
_worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_ports = (11000 + (os.getpid() * 613 + step) % 2000 + 2000 * (_worker % 10) for step in range(10**6))


def free_port():
    for port in _ports:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port
    raise AssertionError("no free port")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def clean_environment(**settings):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("BUREAU_") and name not in ("HOST", "PORT", "PYTHONDONTWRITEBYTECODE")
    }
    return inherited | {name: str(value) for name, value in settings.items()}


class Process:
    def __init__(self, command, environment=None, port=None, cwd=None):
        self.command = [str(word) for word in command]
        self.environment = environment or clean_environment()
        self.port = port
        self.cwd = cwd
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.start()

    def start(self):
        with open(self._output.name, "ab") as output:
            self._popen = subprocess.Popen(
                self.command, env=self.environment, cwd=self.cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

    @property
    def pid(self):
        return self._popen.pid

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self):
        return self._last_words if self._output.closed else Path(self._output.name).read_text()

    @property
    def running(self):
        return self._popen.poll() is None

    def until(self, condition):
        until(lambda: condition() or not self.running, what=self.command)
        assert self.running, self.output
        return self

    def ready(self):
        return self.until(lambda: is_listening(self.port))

    def signal(self, number):
        self._popen.send_signal(number)

    def wait(self, patience=30):
        return self._popen.wait(patience)

    def kill(self):
        self._popen.kill()
        self._popen.wait()

    def stop(self):
        self.signal(signal.SIGCONT)
        self._popen.terminate()
        try:
            return self.wait()
        finally:
            self.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        if not self._output.closed:
            self._last_words = self.output
            self._output.close()


class Redis(Process):
    def __init__(self, folder, *options):
        port = free_port()
        folder.mkdir(exist_ok=True)
        place = ["--bind", "127.0.0.1", "--port", port, "--dir", folder]
        super().__init__([*self.start_of_command(folder), *place, *options], port=port)
        self.client = redis.Redis("127.0.0.1", port, decode_responses=True, retry=Retry(NoBackoff(), 0))

    def start_of_command(self, folder):
        program, _ = next(installed())
        return [program, "--save", "", "--appendonly", "yes", "--maxmemory", "16gb"]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def answers(self):
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.RedisError:
            return False

    def ready(self):
        return self.until(self.answers)

    def __exit__(self, *_):
        self.client.close()
        super().__exit__()


class ComposedRedis(Redis):
    """Started with the command and the volumes of the Compose file."""

    def start_of_command(self, folder):
        service = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["redis"]
        command = " ".join(service["command"])
        for source, target, *_ in (volume.split(":") for volume in service["volumes"]):
            command = command.replace(f" {target}", f" {ROOT / 'deploy' / source if '/' in source else folder}")
        return command.split()


class ForkedProcess(Process):
    def start(self):
        self._popen = Forked(self.command, self.environment, self._output.name, self._output.name)


def _may_fork(cwd):
    """The benchmarks measure a process's memory, so only tests fork."""
    return cwd is None and "PYTEST_CURRENT_TEST" in os.environ


def bureau_process(name, cwd=None, **settings):
    """With `cwd`, it is the code in that folder that runs."""
    port, kind = free_port(), ForkedProcess if _may_fork(cwd) else Process
    return kind([sys.executable, "-m", name], clean_environment(**{"PORT": port} | settings), port, cwd)


def bureau_command(*arguments, cwd=None, **settings):
    command = [sys.executable, "-m", "hub.cli", *map(str, arguments)]
    environment = clean_environment(**settings)
    if not _may_fork(cwd):
        return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)
    with tempfile.NamedTemporaryFile("r") as stdout, tempfile.NamedTemporaryFile("r") as stderr:
        status = Forked(command, environment, stdout.name, stderr.name).wait()
        return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())
