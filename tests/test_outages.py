"""What callers are told when Redis is away, and that nothing is done twice."""

import signal

from tests.harness.waiting import until


def unavailable(reply):
    assert (reply.status_code, reply.headers["retry-after"], reply.json()["code"]) == (503, "1", "unavailable")
    return reply.json()


def test_a_replica_outlives_redis_and_carries_on_by_itself(own_site):
    client = own_site.client(own_site.replica())
    own_site.sweeper()
    id = client.working()
    with client.watch() as watch:
        own_site.redis.stop()
        assert unavailable(client.call("POST", "/api/tasks", {"title": "x"}))["may_have_happened"] is False
        for path in ("/ready", "/api/tasks", "/api/state", "/api/events"):
            unavailable(client.call("GET", path))
        assert client.get("/health")["ok"]

        own_site.redis.start()
        own_site.redis.ready()
        client.patch(id, "ada", lease_minutes=0.001)
        assert [type for type, _ in watch.take(2)] == ["task.updated", "task.requeued"]


def test_a_replica_may_start_before_redis(own_site):
    own_site.redis.stop()
    client = own_site.client(own_site.replica())
    unavailable(client.call("GET", "/ready"))
    own_site.redis.start()
    until(lambda: client.call("GET", "/ready").status_code == 200)
    assert client.create()["project"] == "general"


def test_a_write_whose_reply_is_lost_is_not_sent_again_and_its_retry_is_safe(own_site):
    client = own_site.client(own_site.replica())
    client.create("first")
    own_site.redis.signal(signal.SIGSTOP)
    refusal = unavailable(client.call("POST", "/api/tasks", {"title": "second"}, key="k"))
    assert (refusal["may_have_happened"], "may have happened" in refusal["error"]) == (True, True)

    own_site.redis.signal(signal.SIGCONT)
    assert client.ok("POST", "/api/tasks", {"title": "second"}, key="k")["task"]["id"] == "t-2"
    assert client.ids() == ["t-1", "t-2"]


def test_a_full_redis_refuses_writes_whole_and_still_answers_reads(own_site):
    client = own_site.client(own_site.replica())
    id = client.working()
    before = client.snapshot()
    own_site.redis.client.config_set("maxmemory", 1)
    for method, path in [("POST", "/api/tasks"), ("PATCH", f"/api/tasks/{id}")]:
        refusal = unavailable(client.call(method, path, {"title": "x"}))
        assert (refusal["may_have_happened"], "full" in refusal["error"]) == (False, True)
    assert client.snapshot() == before
    assert own_site.client(own_site.replica()).snapshot() == before
    assert own_site.problems() == []


def test_scripts_that_redis_forgot_are_sent_again(site, agents):
    agents.create()
    site.redis.client.script_flush()
    assert agents.create()["id"] == "t-2"
