"""Importing the files of a reference hub."""

import json
import re
import shutil
import time

import pytest

from hub.backup.reference import Reference
from hub.base.errors import CannotStart
from hub.base.settings import Settings
from hub.base.times import from_iso, iso
from tests.harness.processes import ROOT, bureau_command
from tests.harness.up import Up
from tests.test_backup import done


@pytest.fixture
def sample(tmp_path):
    """The sample, as if it had been saved just now."""
    folder = shutil.copytree(ROOT / "tests/samples/reference-hub", tmp_path / "old")
    text = (folder / "state.json").read_text()
    shift = int(time.time() * 1000) - from_iso(json.loads(text)["tasks"][-1]["created_at"])
    (folder / "state.json").write_text(re.sub(r"\d{4}-[\d-]+T[\d:.]+Z", lambda ts: iso(from_iso(ts[0]) + shift), text))
    return folder


def is_within(old, new):
    if isinstance(old, dict):
        return all(name in new and is_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_the_sample_moves_in_with_one_command(sample, tmp_path):
    old = json.loads((sample / "state.json").read_text())
    report = done(bureau_command("import", sample, cwd=tmp_path))
    assert re.findall(r"Mended: (t-\d+.*)", report) == [
        "t-10: was in_progress with no holder; back in the queue",
        "t-11: its priority was null; now 3",
        "t-12: its priority was 2.5; now 3",
        "t-12: its body was no text; kept as JSON",
    ]
    with Up(tmp_path).ready() as up, up.client("boss-token") as boss:
        state = boss.get("/api/state")
        assert is_within(old["tasks"][:9], state["tasks"][:9])
        assert is_within(old["agents"], state["agents"])
        assert is_within(old["projects"], state["projects"])
        assert [each["id"] for each in boss.get("/api/messages")["messages"]] == ["m-13", "m-14", "m-15"]
        assert (json.loads(state["tasks"][11]["body"]), boss.create()["id"]) == ({"steps": ["a", "b"]}, "t-16")
        assert boss.get("/api/mcp")["url"].endswith(old["mcp_token"])

        approve = f"/r/{old['tasks'][3]['review_links']['approve']['token']}"
        assert boss.call("GET", f"{approve}/img?file=projects/cafe-menu/deliverables/menu.png").status_code == 200
        assert (state["tasks"][3]["cleared_by"], state["tasks"][3]["items"][0]["verdict_by"]) == ("judge", "human")
        assert "Approved" in boss.call("POST", approve).text
        assert "Question from" in boss.call("GET", f"/r/{old['tasks'][4]['answer_link']['token']}").text
        assert boss.try_claim("rédacteur") == "t-11"
        assert [commit["author"] for commit in boss.get("/api/state")["knowledge"]["recent"]][-1] == "rédacteur"


def test_a_brain_folder_comes_with_its_uncommitted_notes_and_odder_records_are_mended(sample, own_site):
    own_site.git("clone", "-q", "brain.bundle", "brain", folder=sample)
    (sample / "brain.bundle").unlink()
    (sample / "brain/draft.md").write_text("not committed")
    state = json.loads((sample / "state.json").read_text())
    state["agents"] += [{"name": "human"}, {"name": "odd", "capabilities": "lead", "note": "half \ud83d"}]
    state["tasks"] += [
        {"id": "t-20", "title": 7, "status": "review", "project": "gone", "log": [{"note": {"a": 1}}], "items": [{}]},
        {"id": "t-21", "status": "claimed", "assignee": "odd", "gate": "nobody", "priority": 1e9, "artifacts": ["x"]},
    ]
    (sample / "state.json").write_text(json.dumps(state), "utf-16")
    assert "which is created again" in done(own_site.command("import", sample))

    own_site.sweeper()
    boss = own_site.boss(own_site.replica())
    assert (boss.read("draft.md"), boss.task("t-21")["priority"]) == ("not committed", 1000)
    assert "Approved" in boss.call("POST", f"/r/{boss.task('t-20')['review_links']['approve']['token']}").text


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[:3000], r"cut off: .* line \d+"),
        (lambda text: "{}", "no tasks"),
        (lambda text: text.replace('"t-2"', '"t-1"'), "t-1 is there twice"),
        (lambda text: text.replace('"t-2"', '"two"'), "two has no id"),
    ],
)
def test_a_damaged_state_is_refused(sample, damage, says):
    (sample / "state.json").write_text(damage((sample / "state.json").read_text()))
    with pytest.raises(CannotStart, match=says):
        Reference(sample, Settings())


def test_a_damaged_bundle_is_refused_whole(sample, own_site):
    (sample / "brain.bundle").write_bytes((sample / "brain.bundle").read_bytes()[:-40])
    assert "brain.bundle is damaged" in own_site.command("import", sample).stderr
    assert own_site.client(own_site.replica()).ids() == []
