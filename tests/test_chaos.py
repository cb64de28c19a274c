"""The short form of `make chaos`."""

from copy import deepcopy

import pytest

from loadtest.chaos.checker import problems
from loadtest.chaos.run import run

FAULTS = [
    "kill a replica",
    "kill the sweeper",
    "kill a poker",
    "fill Redis",
    "make noise",
    "cut off the primary",
    "force a failover",
]


def first(evidence, type):
    return next(event for event in evidence.events if event[1] == type)


def crowd_a_project(evidence):
    id, type, task = first(evidence, "task.claimed")
    evidence.events += [(id, type, task | {"id": f"x-{number}"}) for number in range(4)]


PLANTS = {
    "lost: mission": lambda evidence: evidence.missions.pop("t-1"),
    "doubled: message": lambda evidence: evidence.messages.append(evidence.messages[0]),
    "lost: line": lambda evidence: evidence.notes["projects/p1/log.md"].pop(),
    "git differs": lambda evidence: evidence.committed["projects/p1/log.md"].reverse(),
    "two live leases": lambda evidence: evidence.events.extend([first(evidence, "task.claimed")] * 2),
    "over capacity": crowd_a_project,
    "lost: watched event": lambda evidence: evidence.watched.pop(0),
    "lost: poke": lambda evidence: evidence.poked.remove(first(evidence, "task.done")[0]),
}


@pytest.mark.heavy
def test_nothing_is_lost_or_doubled_and_the_checker_would_notice(tmp_path):
    evidence, figures = run(tmp_path, FAULTS, agents=6)
    assert list(problems(evidence)) == []
    assert figures["Attempts that were retried"] > 0

    for expected, plant in PLANTS.items():
        plant(tampered := deepcopy(evidence))
        assert any(problem.startswith(expected) for problem in problems(tampered)), expected
