import random
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from loadtest.bench.stack import Rows, durable_site
from sweeper.scribe.packing import LOOSE_BYTES
from tests.harness.brain import drained
from tests.harness.waiting import until

APPENDS = 200
MB = 2**20


def disk(folder: Path) -> int:
    return int(subprocess.run(["du", "-sk", folder], capture_output=True).stdout.split()[0]) * 1024


async def measure() -> Rows:
    with durable_site() as site:
        client, scribe = site.client(site.replica()), site.sweeper()
        most_disk = most_memory = 0

        def sample() -> list[str]:
            """Update the peaks of disk and memory. Returns the command-line words of the sweeper and its children."""
            nonlocal most_disk, most_memory
            commands, memory = [], 0
            for process in [sweeper := psutil.Process(scribe.pid), *sweeper.children(recursive=True)]:
                with suppress(psutil.Error):
                    memory += process.memory_info().rss
                    commands += process.cmdline()
            most_disk, most_memory = max(most_disk, disk(site.brain / ".git")), max(most_memory, memory)
            return commands

        def is_packed() -> bool:
            return "repack" not in sample() and int(site.git("count-objects").split()[2]) * 1024 < LOOSE_BYTES

        chance = random.Random(1)
        words = ["".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(5000)]
        client.write("journal.md", " ".join(chance.choices(words, k=500_000)))
        client.sweep()
        start = time.perf_counter()
        for number in range(APPENDS):
            client.write("journal.md", f"line {number}", mode="append")
            drained(client)
            sample()
        yield "An append to a 4 MB note becomes a commit after", f"{(time.perf_counter() - start) / APPENDS:.2f} s"
        until(is_packed, patience=600)
        size = disk(site.brain / ".git")
        yield f"`.git` after {APPENDS} of them", f"{size / MB:.0f} MB; at most {most_disk / MB:.0f} MB on the way"
        yield "The sweeper and its gits take at most", f"{most_memory / MB:.0f} MB"
