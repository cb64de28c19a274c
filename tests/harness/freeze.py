"""Writes the sample of today's stored format, for `test_stored_formats.py`."""

import json
import shutil
import tempfile
from pathlib import Path

from hub.storage.format import FORMAT
from tests.harness.processes import ROOT
from tests.harness.site import Site
from tests.harness.stock import stock

LISTS = ("tasks", "projects", "agents", "messages", "tokens", "pokes", "pokes/failures", "knowledge", "v1/rooms")


def folder_of(format):
    return ROOT / f"tests/samples/format-{format}"


def answers(boss):
    found = {f"/api/{name}": boss.get(f"/api/{name}") for name in LISTS}
    paths = [f"/api/tasks/{task['id']}" for task in found["/api/tasks"]["tasks"]]
    paths += [f"/api/knowledge?file={file}" for file in found["/api/knowledge"]["files"] if file != "ansi.md"]
    return found | {path: boss.ok("GET", path) for path in paths}


if __name__ == "__main__":
    (sample := folder_of(FORMAT)).mkdir()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        (sample / "answers.json").write_text(json.dumps(answers(stock(site)), indent=1) + "\n")
        site.redis.client.save()
        shutil.copy(site.folder / "redis/dump.rdb", sample)
        site.command("export", sample / "export").check_returncode()
