import subprocess
from pathlib import Path

import pytest

from tests.harness.docs import shell_blocks
from tests.harness.processes import ROOT, Process
from tests.harness.up import alive
from tests.harness.waiting import until

HERE = Path(__file__).parent


def worker(environment, script, *options):
    return Process([HERE / "worker.py", "--name", "w", *options, "--", "sh", "-c", script], environment)


def outcome(client, id):
    task = client.task(id)
    return task["status"], task["log"][-1]["note"]


def test_the_readme_works_the_queue_and_review_is_never_skipped(boss, environment):
    ids = [boss.create("two words", **fields)["id"] for fields in ({}, {"gate": "critic"}, {"gate": "boss"})]
    subprocess.run(["sh", "-ec", *shell_blocks(HERE / "README.md")], env=environment, cwd=ROOT, check=True)
    assert [outcome(boss, id) for id in ids] == [("done", "3"), ("review", "3"), ("blocked", "waiting on: review\n\n3")]


def test_a_question_gets_its_answer_and_a_failure_is_reported(boss, environment):
    id = boss.create()["id"]
    script = "grep -q Blue && { echo $BUREAU_MISSION broke; exit 3; }; echo Which colour?; exit 75"
    for expected in [("blocked", "Which colour?"), ("failed", f"exit status 3\n\n{id} broke")]:
        with worker(environment, script) as running:
            assert running.wait() == 0
        assert outcome(boss, id) == expected
        boss.patch(id, status="queued", note="Blue")


@pytest.mark.parametrize("ending", ["taken", "discarded", "stopped"])
def test_the_lease_is_kept_until_it_is_lost_and_then_the_command_ends(boss, environment, tmp_path, ending):
    id, pid = boss.create()["id"], tmp_path / "pid"
    with worker(environment, f"sleep 600 & echo $! > {pid}; wait", "--lease-minutes", "0.04") as running:
        first = until(lambda: boss.task(id)["lease_until"])
        until(lambda: boss.get("/api/state")["now"] > first)
        assert (boss.task(id)["status"], "task.requeued" in boss.events(id)) == ("in_progress", False)
        if ending == "taken":
            boss.patch(id, status="queued")
            boss.claim("rival", id)
        elif ending == "discarded":
            boss.patch(id, status="discarded")
        else:
            running.stop()
        running.wait()
    until(lambda: not alive(int(pid.read_text())))
    assert boss.task(id)["status"] == {"taken": "claimed", "discarded": "discarded", "stopped": "queued"}[ending]


def test_a_command_that_cannot_start_fails_no_mission(boss, environment):
    id = boss.create()["id"]
    with Process([HERE / "worker.py", "--name", "w", "--", "no-such-program"], environment) as running:
        assert (running.wait(), "no-such-program" in running.output) == (1, True)
    assert boss.task(id)["status"] == "queued"
