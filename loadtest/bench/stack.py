import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.harness.site import Site


@contextmanager
def durable_site(**settings):
    """Strict mode, on a Redis that syncs every write, with the default sweep."""
    with (
        tempfile.TemporaryDirectory(prefix="bureau-bench-") as folder,
        Site(Path(folder), "--appendfsync", "always", **{"BUREAU_SWEEP_MS": 250} | settings) as site,
    ):
        yield site
