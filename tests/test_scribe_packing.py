"""The brain's repo grows by what is written, not by the size of the files that it is written to."""

import random

import pytest

from sweeper.scribe.packing import LOOSE_BYTES
from tests.harness.brain import drained
from tests.harness.waiting import until

MB = 2**20


def stored(site):
    counts = dict(row.split(": ") for row in site.git("count-objects", "-v").splitlines())
    return int(counts["size"]) * 1024, int(counts["size-pack"]) * 1024


@pytest.mark.heavy
def test_appends_to_large_notes_are_packed_down_to_what_they_add(own_site):
    replica, scribe = own_site.start("hub"), own_site.sweeper()
    hub = own_site.boss(replica.ready())
    # Each takes over half of its size in git, however well it is compressed.
    notes = {f"{number}.md": random.Random(number).randbytes(200_000).hex() for number in range(4)}
    for file, text in notes.items():
        hub.write(file, text)
    drained(hub)
    # A backlog is committed in large rounds, which must be packed as well as single commits are.
    scribe.stop()
    for number in range(25):
        for file in notes:
            hub.write(file, f"line {number}", mode="append")
    scribe.start()
    drained(hub)

    until(lambda: (sizes := stored(own_site))[0] < LOOSE_BYTES and 0 < sizes[1] < 3 * MB)
    assert own_site.git("rev-list", "--count", "HEAD") == "104\n"
    hub.write("0.md", "after the packing", mode="append")
    drained(hub)
    assert own_site.git("show", "HEAD:0.md") == hub.read("0.md")
    assert own_site.git("show", "HEAD~104:0.md") == notes["0.md"]
