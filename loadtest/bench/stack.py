import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.harness.site import Site

# What a benchmark yields: the rows of its table, each a description and a figure.
Rows = AsyncIterator[tuple[str, str]]


@contextmanager
def durable_site(**settings: object) -> Iterator[Site]:
    """A hub set up as in production: strict mode, the default sweep interval, and a Redis that syncs every write."""
    with (
        tempfile.TemporaryDirectory(prefix="bureau-bench-") as folder,
        Site(Path(folder), "--appendfsync", "always", **{"BUREAU_SWEEP_MS": 250} | settings) as site,
    ):
        yield site
