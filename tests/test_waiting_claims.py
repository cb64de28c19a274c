import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.harness.waiting import until
from tests.test_mcp import Door


@pytest.fixture
def wait(agents, boss):
    """Starts a claim that waits, and gives its future once it is asleep."""

    def wait(agent, client=agents, **fields):
        before = asleep(boss)
        future = pool.submit(client.try_claim, agent, wait=25, **fields)
        until(lambda: asleep(boss) > before)
        return future

    with ThreadPoolExecutor(30) as pool:
        yield wait


def asleep(boss):
    return boss.metric("bureau_waiting_claims")


def scripts_run(site):
    stats = site.redis.client.info("commandstats")
    return sum(stats.get(f"cmdstat_{command}", {}).get("calls", 0) for command in ("eval", "evalsha"))


def test_every_way_that_work_appears_wakes_a_waiter_on_another_replica(site, shared, wait):
    def woken_by(cause, agent="bob"):
        future = wait(agent)
        cause()
        id = future.result()
        shared.patch(id, agent, status="done")
        return id

    assert woken_by(shared.create) == "t-1"

    held, next = shared.working(), shared.create()["id"]
    assert woken_by(lambda: shared.patch(held, "ada", status="blocked")) == next
    assert woken_by(lambda: shared.patch(held, "human", status="queued"), "ada") == held

    held = shared.patch(shared.working(), "ada", status="blocked")["id"]
    dependant = shared.create(depends_on=[held])["id"]
    assert woken_by(lambda: shared.patch(held, "ada", status="done")) == dependant

    shared.register("pool", kind="cowork")
    held = shared.working("pool")
    assert woken_by(lambda: (shared.abandon(held, "pool"), site.expire_overdue(reservation_ttl_min=0))) == held

    reserved = shared.patch(shared.working("bob"), "bob", status="blocked")["id"]
    shared.working()
    shared.patch(reserved, "human", status="queued")
    assert woken_by(lambda: shared.ok("PATCH", "/api/projects/general", {"capacity": 2})) == reserved


def test_one_mission_wakes_one_waiter_that_can_take_it_and_many_wake_many(site, boss, shared, wait):
    for id in ("a", "b"):
        boss.project(id, capacity=50)
    picky, others = wait("picky", project="b"), [wait(f"w{number}") for number in range(20)]
    before = scripts_run(site)
    first = shared.create(project="a")["id"]
    assert others[0].result() == first
    assert scripts_run(site) - before <= 6

    gate = shared.patch(shared.create(not_before="2999-01-01")["id"], status="blocked")["id"]
    ids = {shared.create(project="a", depends_on=[gate])["id"] for _ in range(19)}
    shared.patch(gate, "human", status="done")
    assert ({future.result() for future in others[1:]}, picky.done()) == (ids, False)
    assert shared.create(project="b")["id"] == picky.result()


def test_a_goal_wakes_a_lead_and_no_builder(agents, team, wait):
    held = agents.working()
    builder, lead = wait("bob"), wait("lead")
    goal = agents.create("goal: x")["id"]
    agents.patch(held, "ada", status="done")
    assert (lead.result(), builder.done()) == (goal, False)
    assert agents.create()["id"] == builder.result()


def test_a_wait_ends_with_the_ordinary_answer(agents):
    reply = agents.call("POST", "/api/tasks/claim", {"agent": "ada", "wait": "0.05"})
    assert (reply.status_code, reply.json()) == (409, {"error": "queue_empty", "code": "queue_empty"})
    assert Door(agents).call("claim_mission", wait=0.05)["error"] == "queue_empty"
    assert agents.refused("POST", "/api/tasks/claim", {"agent": "ada", "wait": 61})[2].startswith("wait")


def test_work_announced_while_the_subscription_was_down_is_found(site, shared, wait):
    future = wait("ada")
    site.redis.client.client_kill_filter(_type="pubsub")
    assert shared.create()["id"] == future.result()


def raw_claim(client, key="k"):
    connection = HTTPConnection(client.url.removeprefix("http://"))
    headers = {"authorization": f"Bearer {client.token}", "idempotency-key": key}
    connection.request("POST", "/api/tasks/claim", json.dumps({"agent": "ada", "wait": 25}), headers)
    return closing(connection)


def test_a_waiter_that_hangs_up_takes_nothing(agents, boss):
    with raw_claim(agents):
        until(lambda: asleep(boss) == 1)
    until(lambda: asleep(boss) == 0)
    assert agents.task(agents.create()["id"])["log"] == []


def test_a_claim_that_cannot_be_delivered_is_put_back_unreserved(own_site):
    agents = own_site.client(own_site.replica())
    id = agents.create()["id"]
    own_site.redis.client.client_pause(700)
    with raw_claim(agents):
        agents.get("/health")
    task = until(lambda: len((task := agents.task(id))["log"]) == 2 and task)
    assert (task["status"], "reserved_for" in task) == ("queued", False)
    with raw_claim(agents) as retry:
        assert json.load(retry.getresponse())["lease_id"] == "l-1-2"


def test_a_claim_that_cannot_be_delivered_keeps_the_reservation_and_the_stop(own_site):
    replica = own_site.replica()
    agents, boss = own_site.client(replica), own_site.boss(replica)
    id = agents.working()
    boss.patch(id, status="blocked", note="hold on")
    before = boss.patch(id, status="queued")
    own_site.redis.client.client_pause(700)
    with raw_claim(agents):
        agents.get("/health")
    task = until(lambda: (task := agents.task(id))["log_total"] == before["log_total"] + 2 and task)
    assert (task["status"], task["reserved_for"], task["reserved_at"]) == ("queued", "ada", before["reserved_at"])
    assert "hold on" in agents.refused_patch(id, "ada", status="in_progress")[2]


def test_on_shutdown_waiters_get_their_empty_answer(own_site):
    replica = own_site.replica()
    boss = own_site.boss(replica)
    with raw_claim(boss) as waiting:
        until(lambda: asleep(boss) == 1)
        replica.signal(signal.SIGTERM)
        assert json.load(waiting.getresponse())["error"] == "queue_empty"
