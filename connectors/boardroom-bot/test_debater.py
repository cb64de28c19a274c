import json
import subprocess
from pathlib import Path

from tests.harness.debater import open_room
from tests.harness.docs import shell_blocks
from tests.harness.processes import ROOT, Process

HERE = Path(__file__).parent
THINKER = "case $(cat) in *'Vote.'*) echo '**B)** Hold';; *'Be brief.'*'Topic: Ship it?'*) echo 'Not yet.';; esac"


def test_commands_debate_and_vote(boss, environment):
    room = open_room(boss, quorum=3, rounds=2, options=["Ship", "Hold"])
    seat = [HERE / "debater.py", "--room", room, "--persona", "Be brief.", "--name"]
    with (
        Process([*seat, "one", "--", "sh", "-c", THINKER], environment) as one,
        Process([*seat, "two", "--", "sh", "-c", THINKER], environment) as two,
    ):
        (lines,) = shell_blocks(HERE / "README.md")
        printed = subprocess.check_output(["sh", "-ec", lines], env=environment | {"ROOM": room}, cwd=ROOT, timeout=60)
        assert (one.wait(), two.wait()) == (0, 0)
    assert json.loads(printed) == {"winner": "Hold", "votes": {"Ship": 1, "Hold": 2}}
    assert boss.read(f"projects/general/boardroom/{room}.md").count("> Not yet.") == 4
