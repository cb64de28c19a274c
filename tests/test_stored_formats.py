"""What a released hub stored must open in every later one.

A folder under `samples/` holds one format: Redis's own dump of a stocked hub, its history database, its export, and
what its API answered. A folder is never changed; a new format gets a new one, from
`python -m tests.harness.freeze`.
"""

import json
import shutil

import pytest

from hub.storage.format import FORMAT
from tests.harness.freeze import folder_of
from tests.harness.history import HistorySite
from tests.test_backup import done
from tests.test_moving_in import is_within

pytestmark = pytest.mark.parametrize(
    "sample", [folder_of(format + 1) for format in range(FORMAT)], ids=lambda f: f.name
)


def is_whole(site, sample):
    boss, recorded = site.chief, json.loads((sample / "answers.json").read_text())
    # This one depends on the day on which the test runs.
    for token in recorded["/api/tokens"]["tokens"]:
        token.pop("used_today_mb", None)
    for step in (site.copy, site.archive):
        step()
        for path, then in recorded.items():
            assert is_within(then, boss.ok("GET", path)), path
    assert site.problems() == []

    site.sweeper()
    boss.sweep()
    assert site.git("show", "HEAD:waiting.json") == '{ "spaced" : 1 }'
    assert boss.create()["id"] not in {task["id"] for task in recorded["/api/tasks"]["tasks"]}


def test_the_data_opens(sample, tmp_path):
    (tmp_path / "redis").mkdir()
    shutil.copy(sample / "dump.rdb", tmp_path / "redis")
    for database in sample.glob("history.db"):
        shutil.copy(database, tmp_path)
    with HistorySite(tmp_path, f"sqlite:///{tmp_path}/history.db", "--appendonly", "no") as site:
        site.git("clone", "--quiet", sample / "export/brain.bundle", site.brain, folder=tmp_path)
        is_whole(site, sample)


def test_the_export_opens(sample, tmp_path, postgres):
    with HistorySite(tmp_path, postgres.new_database()) as site:
        done(site.command("import", sample / "export"))
        is_whole(site, sample)
