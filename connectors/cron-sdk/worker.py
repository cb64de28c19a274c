#!/usr/bin/env python3
"""Makes any command a Bureau worker: it claims missions, and runs the command with each brief on standard input."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import uuid
from contextlib import suppress
from http.client import HTTPException
from typing import IO, Any

QUESTION = 75
NOTE_BYTES = 8000
CHECK_S = 15
PATIENCE_S = 120
WAIT_S = 50
STOPPING_S = 5

Json = dict[str, Any]


class Refused(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def call(method: str, path: str, body: Json | None = None, patience: float = PATIENCE_S) -> Json:
    """Retries, under one Idempotency-Key, while the hub is away. Raises TimeoutError when patience runs out."""
    url = (os.environ.get("BUREAU_URL") or "http://127.0.0.1:8100").rstrip("/") + path
    request = urllib.request.Request(url, json.dumps(body).encode() if body else None, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ.get('BUREAU_TOKEN', '').strip()}")
    request.add_header("Idempotency-Key", uuid.uuid4().hex)
    deadline = time.monotonic() + patience
    while (left := deadline - time.monotonic()) > 0:
        try:
            with urllib.request.urlopen(request, timeout=min(left, WAIT_S + 10)) as reply:
                return dict(json.load(reply))
        except urllib.error.HTTPError as error:
            if error.code < 500:
                refusal = json.load(error) if "json" in error.headers.get_content_type() else {}
                raise Refused(refusal.get("code", ""), refusal.get("error", str(error))) from None
        except (OSError, HTTPException):
            pass
        time.sleep(min(1, left))
    raise TimeoutError("the hub does not answer")


def brief(mission: Json) -> str:
    lines = [f"# {mission['title']}", "", mission["body"]]
    if earlier := mission["log"][:-1]:
        lines += ["", "## Log so far", *(f"- {line['by']}: {line['note']}" for line in earlier)]
    return "\n".join(lines) + "\n"


def tail(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - NOTE_BYTES))
    return output.read().decode(errors="replace").strip()


def stop(command: subprocess.Popen[bytes]) -> None:
    """End the command and whatever it started."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(command.pid, number)
        with suppress(subprocess.TimeoutExpired):
            command.wait(STOPPING_S)


class Run:
    """One mission, from its claim to its report."""

    def __init__(self, options: argparse.Namespace, claim: Json) -> None:
        self.options = options
        self.mission = claim["task"]
        self.path = f"/api/tasks/{self.mission['id']}"
        self.holder = {"agent": options.name, "lease_id": claim["lease_id"]}
        self.lease_s = options.lease_minutes * 60
        self.expires = time.monotonic() + self.lease_s

    def work(self) -> str:
        environment = os.environ | {"BUREAU_MISSION": self.mission["id"], "BUREAU_AGENT": self.options.name}
        environment.pop("BUREAU_BOSS_TOKEN", None)
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
            given.write(brief(self.mission).encode())
            given.seek(0)
            self.update(status="in_progress")
            command = subprocess.Popen(
                self.options.command, stdin=given, stdout=output, env=environment, start_new_session=True
            )
            try:
                while command.poll() is None:
                    self.keep_alive()
                    with suppress(subprocess.TimeoutExpired):
                        command.wait(min(CHECK_S, self.lease_s / 4))
            finally:
                stop(command)
            return self.report(command.returncode, tail(output))

    def keep_alive(self) -> None:
        """Raises if the lease is lost, or runs out while the hub is away."""
        start = time.monotonic()
        if self.expires - start < self.lease_s * 2 / 3:
            self.update(self.expires - start, lease_minutes=self.options.lease_minutes)
            self.expires = start + self.lease_s
        self.must_hold(self.expires - time.monotonic())
        beat = {"name": self.options.name, "activity": "executing", "note": self.mission["title"]}
        call("POST", "/api/agents/heartbeat", beat, self.expires - time.monotonic())

    def must_hold(self, patience: float = PATIENCE_S) -> None:
        self.mission = call("GET", self.path, patience=patience)["task"]
        if self.mission["assignee"] != self.options.name or not self.mission["lease_until"]:
            raise Refused("lease_lost", f"it is {self.mission['status']}, and no longer ours")

    def report(self, exit_status: int, output: str) -> str:
        self.must_hold()
        if exit_status == QUESTION:
            return self.update(status="blocked", note=output)
        if exit_status != 0:
            return self.update(status="failed", note=f"exit status {exit_status}\n\n{output}")
        if self.mission["gate"] == "critic":
            return self.update(status="review", note=output)
        if self.mission["require_review"]:
            return self.update(status="blocked", note=f"waiting on: review\n\n{output}")
        return self.update(status="done", note=output)

    def update(self, patience: float = PATIENCE_S, **change: Any) -> str:
        return str(call("PATCH", self.path, self.holder | change, patience)["task"]["status"])


def shift(options: argparse.Namespace) -> None:
    call("POST", "/api/agents/register", {"name": options.name, "kind": options.kind})
    wanted = {"agent": options.name, "lease_minutes": options.lease_minutes, "project": options.project}
    while True:
        try:
            run = Run(options, call("POST", "/api/tasks/claim", wanted | {"wait": WAIT_S if options.forever else 0}))
        except Refused as refusal:
            if refusal.code not in ("queue_empty", "all_busy"):
                raise
            call("POST", "/api/agents/heartbeat", {"name": options.name, "activity": "idle", "note": ""})
            if not options.forever:
                return
            time.sleep(1)
            continue
        try:
            print(run.mission["id"], run.work(), flush=True)
        except Refused as refusal:
            print(run.mission["id"], "stopped:", refusal, flush=True)
        except (KeyboardInterrupt, FileNotFoundError, PermissionError):
            with suppress(Refused, TimeoutError):
                run.must_hold(STOPPING_S)
                run.update(STOPPING_S, status="queued", note="released: the worker stopped")
            raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", required=True, help="its name on the roster")
    parser.add_argument("--kind", default="sdk", help="cowork, if another worker can take over what comes back")
    parser.add_argument("--project", action="append", help="claim only from this project; may be repeated")
    parser.add_argument("--lease-minutes", type=float, default=15)
    parser.add_argument("--forever", action="store_true", help="wait for more work, rather than exit")
    parser.add_argument("command", nargs="+", help="after --")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        shift(parser.parse_args())
    except KeyboardInterrupt:
        sys.exit(130)
    except (Refused, OSError) as error:
        sys.exit(f"worker: {error}")


if __name__ == "__main__":
    main()
