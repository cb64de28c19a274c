"""What a released hub stored must open in every later one.

A folder under `samples/` holds one format: Redis's own dump of a stocked hub, that hub's export, and what its API
answered. A folder is never changed; a new format gets a new one, from `python -m tests.harness.freeze`.
"""

import json
import shutil

import pytest

from hub.storage.format import FORMAT
from tests.harness.freeze import answers, folder_of
from tests.harness.site import Site
from tests.test_backup import done
from tests.test_moving_in import is_within

pytestmark = pytest.mark.parametrize(
    "sample", [folder_of(format + 1) for format in range(FORMAT)], ids=lambda f: f.name
)


def is_whole(site, sample):
    boss = site.boss(site.replica())
    now = answers(boss)
    for path, then in json.loads((sample / "answers.json").read_text()).items():
        assert is_within(then, now[path]), path
    assert site.problems() == []

    site.sweeper()
    boss.sweep()
    assert site.git("show", "HEAD:waiting.json") == '{ "spaced" : 1 }'
    assert boss.create()["id"] not in {task["id"] for task in now["/api/tasks"]["tasks"]}


def test_the_data_opens(sample, tmp_path):
    (tmp_path / "redis").mkdir()
    shutil.copy(sample / "dump.rdb", tmp_path / "redis")
    with Site(tmp_path, "--appendonly", "no") as site:
        site.git("clone", "--quiet", sample / "export/brain.bundle", site.brain, folder=tmp_path)
        is_whole(site, sample)


def test_the_export_opens(sample, own_site):
    done(own_site.command("import", sample / "export"))
    is_whole(own_site, sample)
