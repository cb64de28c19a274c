"""Drops the write that a crash cut short from the end of Redis's append-only file.

Left to itself, Redis drops only the last partial command and keeps the transaction's `MULTI`. After the next write and
restart, it then applies half a script. In containers, `drop-torn-tail.sh` under `deploy/` does the same as this.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

END_OF_A_TRANSACTION = b"*1\r\n$4\r\nEXEC\r\n"


def drop_torn_tail(server: str, data: Path) -> None:
    manifest = data / "appendonlydir/appendonly.aof.manifest"
    if not (manifest.exists() and (names := re.findall(r"^file (\S+) .*type i\b", manifest.read_text(), re.MULTILINE))):
        return
    path = manifest.with_name(names[-1])
    # Run under this name, the server's binary checks the file, and says where the last whole transaction ends.
    report = subprocess.run(["redis-check-aof", path], executable=server, capture_output=True).stdout
    if not (whole := re.search(rb"ok_up_to=(\d+)", report)):
        return
    with path.open("r+b") as file:
        file.seek(end := int(whole[1]))
        if not (tail := file.read()):
            return
        if END_OF_A_TRANSACTION in tail[_unread_from(report, end + len(tail)) - end :]:
            said = f"{path} is damaged at byte {end}, and whole writes follow, so nothing was dropped"
        else:
            file.truncate(end)
            os.fsync(file.fileno())
            said = f"dropped a write that was cut short: the last {len(tail)} bytes of {path}"
    print(f"bureau: {said}", file=sys.stderr, flush=True)


def _unread_from(report: bytes, size: int) -> int:
    """Where the checker stopped. It parses by length prefixes, so it never mistakes stored text for a command."""
    fault = re.search(rb"0x *([0-9a-f]+): (?!Expected to read)", report)
    return int(fault[1], 16) if fault else size
