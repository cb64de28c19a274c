"""Missions that require skills, or are assigned to one agent; and labels."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.waiting import until


def settle(site, **settings):
    while site.expire_overdue(**settings):
        pass


def why(boss, id):
    return boss.task(id).get("needs_boss", {})


def waiting(boss, *claims, path="/api/tasks/claim"):
    """Starts claims that wait, one after another. Each gives the id that it gets, or why it gets none."""
    pool, before, started = ThreadPoolExecutor(len(claims)), boss.metric("bureau_waiting_claims"), []

    def claim(fields):
        reply = boss.call("POST", path, {"wait": 20} | fields).json()
        return reply["task"]["id"] if "task" in reply else reply["error"]

    for fields in claims:
        started.append(pool.submit(claim, fields))
        until(lambda: boss.metric("bureau_waiting_claims") == before + len(started))
    pool.shutdown(wait=False)
    return started


def test_a_pool_claim_keeps_its_order_among_the_missions_that_its_agent_can_take(boss, hub):
    boss.project("site", capacity=9)
    hub.register("web", "CSS")
    hub.register("both", "css", "GPU", "Größe")
    tasks = [(["gpu", "GRÖSSE"], 1), (["gpu", "fpga"], 1), ("css", 3), ([], 2), (["Css", "css"], 2)]
    gpu, fpga, css, plain, urgent = (
        boss.create(project="site", requires=each, priority=at)["id"] for each, at in tasks
    )
    assert (boss.task(urgent)["requires"], hub.try_claim("nobody", project="site")) == (["css"], plain)
    assert [hub.try_claim(name) for name in ("nobody", "web", "both", "both", "both")] == [
        "queue_empty",
        urgent,
        gpu,
        css,
        "queue_empty",
    ]
    assert hub.try_claim("nobody", id=fpga) == fpga


@pytest.mark.parametrize("narrowed", [{}, {"project": "general"}])
def test_capacity_holds_and_a_free_slot_wakes_only_a_waiter_that_can_take_the_work(boss, narrowed):
    boss.register("web", "css")
    boss.register("ml", "gpu")
    gpu, held = boss.create(requires="gpu")["id"], boss.working()
    refusal = boss.call("POST", "/api/tasks/claim", {"agent": "ml", **narrowed}).json()
    assert (refusal["error"], refusal["reason"], boss.try_claim("web")) == ("all_busy", "capacity", "queue_empty")
    web, ml = waiting(boss, {"agent": "web", **narrowed}, {"agent": "ml", **narrowed})
    boss.patch(held, "ada", status="done")
    assert (ml.result(), web.done()) == (gpu, False)
    boss.patch(gpu, "ml", status="done")
    later = boss.create(requires="fpga")["id"]
    boss.register("web", "css", "fpga")
    assert web.result() == later


def test_a_goal_that_requires_skills_goes_only_to_a_lead_that_has_them(boss, agents):
    agents.register("lead", "lead")
    agents.register("ml", "gpu", "LEAD")
    goal = boss.create("goal: train", requires="gpu")["id"]
    assert "no one lead" in why(boss, goal)["detail"]
    agents.register("ml lead", "lead", "gpu")
    assert [agents.try_claim(name) for name in ("lead", "ml", "ml lead")] == ["queue_empty", "queue_empty", goal]


def test_work_that_nobody_can_take_needs_the_boss_and_says_what_is_missing(site, boss, minted):
    boss.project("site")
    boss.register("py", "python")
    id = boss.create(requires=["python", "gpu"])["id"]
    assert why(boss, id) == {
        "reason": "no_skills",
        "detail": "It requires gpu, which no agent on the roster has.",
        "missing": ["gpu"],
    }
    boss.register("ml", "gpu")
    minted("walled", "site").register("walled", "gpu", "python")
    settle(site)
    assert ("no one agent" in why(boss, id)["detail"], boss.get("/api/tasks/counts")["needs_boss"]) == (True, 1)
    assert "needs_boss" not in boss.create(requires=["python", "gpu"], project="site")

    boss.register("ml", "gpu", "python")
    assert "needs_boss" not in boss.create(requires=["python", "gpu"])
    settle(site)
    assert boss.ids(needs_boss=1) == []
    boss.ok("DELETE", "/api/agents/ml")
    settle(site)
    assert boss.ids(needs_boss=1) == [id, "t-3"]
    assert "needs_boss" not in boss.patch(id, requires=[])


def test_an_assignment_never_lapses_and_still_needs_the_skills(site, boss, agents):
    id = boss.create(reserved_for="ml", requires="gpu", max_attempts=2)["id"]
    agents.register("other", "gpu")
    assert (why(boss, id)["reason"], agents.try_claim("other"), agents.try_claim("ml")) == (
        "absent",
        *["queue_empty"] * 2,
    )
    settle(site)
    assert why(boss, id)["detail"] == "It is assigned to ml, who lacks gpu."
    agents.register("ml", "gpu", kind="cowork")
    assert agents.try_claim("ml") == id
    again = agents.patch(id, "ml", status="queued")
    assert (again["reserved_for"], again["assigned_to"]) == ("ml", "ml")
    agents.register("ml", "css")
    assert agents.try_claim("ml") == "queue_empty"
    boss.ok("DELETE", "/api/agents/ml")
    assert (agents.try_claim("other"), agents.refused_patch(id, "other", reserved_for="other")[0]) == (
        "queue_empty",
        403,
    )
    assert "assigned_to" not in boss.patch(id, reserved_for="")
    assert agents.try_claim("other") == id


def test_a_mission_is_not_kept_for_a_last_holder_who_lacks_its_skills(boss, agents):
    agents.register("ml", "gpu")
    id = boss.working("web", requires="gpu")
    agents.abandon(id, "web")
    assert [agents.try_claim(name) for name in ("web", "ml")] == ["queue_empty", id]


def test_the_boss_can_make_a_reservation_an_assignment_and_is_told_if_its_agent_is_paused(site, boss, agents):
    id = boss.patch(boss.patch(boss.working(), "ada", status="blocked")["id"], status="queued")["id"]
    assert "assigned_to" not in agents.patch(id, "bob", reserved_for="ada")
    assert boss.patch(id, reserved_for="ada")["assigned_to"] == "ada"
    for paused in (True, False):
        boss.ok("PATCH", "/api/agents/ada", {"paused": paused})
        settle(site)
        assert ("paused" in why(boss, id).get("detail", "")) == paused


def test_the_sets_of_skills_are_limited_and_unused_ones_make_room(site, boss):
    ids = [boss.create(requires=f"s{number}")["id"] for number in range(2)]
    site.redis.client.hset("{bureau}:skill-sets", mapping={f"x{number}": "true" for number in range(998)})
    for number in range(998):
        site.redis.client.zadd(f"{{bureau}}:by-skills:x{number}", {1: 1})
    assert (
        "1000 different sets"
        in site.client(site.strict).refused("POST", "/api/tasks", {"title": "x", "requires": "new"})[2]
    )
    boss.create(requires="s0")
    boss.patch(ids[1], status="discarded")
    boss.create(requires="new")
    boss.register("ada", "s1")
    boss.patch(ids[1], status="queued")
    assert boss.try_claim("ada") == ids[1]
    site.redis.client.delete(*(f"{{bureau}}:by-skills:x{number}" for number in range(998)))
    assert boss.refused("POST", "/api/tasks", {"title": "x", "requires": list("abcdefghijk")})[0] == 400


def test_labels_and_results_are_found_in_either_store(past):
    boss = past.chief
    both, one = boss.working(labels="Bug, Q3"), boss.create(labels=["bug"], requires="gpu")["id"]
    result = {"z": [], "a": {"id": 2**60}}
    before = boss.patch(both, "ada", status="done", result=result)
    boss.create()
    for step in (past.copy, past.archive):
        step()
        assert (boss.ids(label="BUG"), boss.ids(label="q3,bug"), boss.ids(label="q3", q="mission")) == (
            [both, one],
            [both],
            [both],
        )
        assert boss.task(both) == before
    assert list(boss.patch(both, labels=["late"])["result"].items()) == list(result.items())
    past.archive()
    assert (boss.ids(label="bug"), boss.ids(label="late", status="done"), past.problems()) == ([one], [both], [])


def test_pokes_filter_by_label_and_the_bell_is_silent_for_paused_work(own_site, sink):
    boss = own_site.boss(own_site.replica())
    boss.project("paused", paused=True)
    for events in ("task.created", "work.waiting"):
        boss.ok("POST", "/api/pokes", {"url": sink.url, "events": events, "filter": {"label": "Bug"}})
    boss.create(labels="other")
    silent, rung = boss.create(labels="bug", project="paused")["id"], boss.create(labels=["x", "bug"])["id"]
    own_site.poker()
    bodies = [request.body for request in sink.take(3)]
    pokes = sorted((poke["event"], poke["task"]["id"], poke.get("waiting")) for poke in bodies)
    assert pokes == [("task.created", silent, None), ("task.created", rung, None), ("work.waiting", rung, 1)]
