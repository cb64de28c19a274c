"""A real PostgreSQL for the tests, on loopback."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.harness.processes import Process, clean_environment, free_port
from tests.harness.waiting import until

USER = "bureau"
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
OFF_THE_PATH = ("usr/lib/postgresql/*/bin", "opt/homebrew/opt/postgresql*/bin", "usr/local/opt/postgresql*/bin")

# Without fsync a commit still outlives kill(), since the kernel has it. With mmap, kill() leaves nothing in /dev/shm.
CHEAP = ("--shared_buffers=16MB", "--fsync=off", "--dynamic_shared_memory_type=mmap")


@cache
def programs():
    """The folder with the server and its tools."""
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else []
    found += [path for place in OFF_THE_PATH for path in sorted(Path("/").glob(f"{place}/initdb"), reverse=True)]
    assert found, "PostgreSQL is not installed: run tests/install-tools.sh"
    return found[0].parent


def _account():
    """Whom to run it as, in Popen's terms. PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    try:
        entry = pwd.getpwnam("postgres")
    except KeyError:
        entry = pwd.getpwnam("nobody")
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}


def _is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Postgres(Process):
    """`options` go to the server, as in "--fsync=on". With a `password` it asks for one, which its URLs leave out."""

    def __init__(self, folder, *options, password=None, port=None, initdb=()):
        port = port or free_port()
        self._account, self._password, self._numbers = _account(), password, itertools.count(1)
        # Another user cannot reach into root's temporary folders, so under root the files lie elsewhere until the exit.
        self.folder = Path(tempfile.mkdtemp(prefix="bureau-postgres-")) if self._account else folder.absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        if self._account:
            os.chown(self.folder, self._account["user"], self._account["group"])
        environment = {name: value for name, value in clean_environment().items() if not name.startswith("PG")}
        self.environment = environment | {"LC_ALL": LOCALE, "PGPASSWORD": password or ""}
        self._initialize(initdb)
        place = ["-D", self.folder / "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__([programs() / "postgres", *place, *CHEAP, *options], self.environment, port, self.folder)

    def _initialize(self, options):
        access = ["--auth=trust"]
        if self._password:
            access = ["--auth=scram-sha-256", f"--pwfile={self.keep('password', self._password)}"]
        text = ["--encoding=UTF8", f"--locale={LOCALE}"]
        self.run("initdb", "-D", "data", "-U", USER, "--no-sync", *text, *access, *options)

    def keep(self, name, text):
        """Write a file that the server alone can read, and return its path."""
        (path := self.folder / name).write_text(text)
        path.chmod(0o600)
        if self._account:
            os.chown(path, self._account["user"], self._account["group"])
        return path

    def _launch(self, command, **options):
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, **self._account, **options)

    def start(self):
        with open(self._output.name, "ab") as output:
            self._popen = self._launch(self.command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def run(self, program, *arguments, given=""):
        """What one of PostgreSQL's tools prints."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        tool = self._launch([programs() / program, *arguments], encoding="utf-8", **pipes)
        printed, complaint = tool.communicate(given)
        assert tool.returncode == 0, complaint
        return printed

    def sql(self, text, url=None):
        """The rows as psql prints them: one on each line, with | between the columns."""
        return self.run("psql", "-XqAtw", "--set=ON_ERROR_STOP=1", "-d", url or self.url, given=text).strip()

    @property
    def url(self):
        return f"postgresql://{USER}@127.0.0.1:{self.port}/postgres"

    def new_database(self, name=None):
        name = name or f"bureau_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return urlsplit(self.url)._replace(path=name).geturl()

    def clone(self, url):
        """Through a dump, since a database that is in use cannot be a template."""
        copy = self.new_database()
        self.sql(self.run("pg_dump", "-w", "-d", url), copy)
        return copy

    def answers(self):
        return subprocess.run([programs() / "pg_isready", "-q", "-d", self.url], env=self.environment).returncode == 0

    def ready(self):
        return self.until(self.answers)

    def _signal_all(self, number):
        """Each backend has a process group of its own. The postmaster is held meanwhile, so that it forks no more."""
        if not self.running:
            return []
        postmaster = psutil.Process(self.pid)
        postmaster.suspend()
        until(lambda: postmaster.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE), "the postmaster to stop")
        family = [*postmaster.children(recursive=True), postmaster]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family

    def freeze(self):
        self._signal_all(signal.SIGSTOP)

    def thaw(self):
        self._signal_all(signal.SIGCONT)

    def kill(self):
        """A crash. It would refuse to start again while one of the old backends lives."""
        family = self._signal_all(signal.SIGKILL)
        self._popen.wait()
        until(lambda: all(map(_is_gone, family)), "the backends to die")

    def stop(self):
        """A fast shutdown, which does not wait for clients to leave."""
        self.thaw()
        self.signal(signal.SIGINT)
        try:
            return self.wait()
        finally:
            self.kill()

    def __exit__(self, *_):
        super().__exit__()
        if self._account:
            shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def as_in_the_image(folder, command, environment, port=None):
    """A ready server with a container's command, set up as the postgres image would from its environment."""
    assert (command[0], environment["POSTGRES_USER"]) == ("postgres", USER)
    password, initdb = environment["POSTGRES_PASSWORD"], environment["POSTGRES_INITDB_ARGS"].split()
    with Postgres(folder, *command[1:], password=password, port=port, initdb=initdb) as server:
        server.ready().new_database(environment["POSTGRES_DB"])
        yield server
