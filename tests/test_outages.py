"""What callers are told when Redis is away, and that nothing is done twice."""

import signal
from contextlib import closing
from http.client import HTTPConnection

from tests.harness.processes import Redis, is_listening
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
    for method, path, field in [("POST", "/api/tasks", "title"), ("PATCH", f"/api/tasks/{id}", "note")]:
        reply = client.call(method, path, {field: "x"})
        assert (reply.status_code, reply.headers["retry-after"]) == (503, "30")
        assert (reply.json()["may_have_happened"], reply.json()["code"]) == (False, "store_full")
    assert client.snapshot() == before
    assert own_site.client(own_site.replica()).snapshot() == before
    assert own_site.problems() == []


def test_scripts_that_redis_forgot_are_sent_again(site, agents):
    agents.create()
    site.redis.client.script_flush()
    assert agents.create()["id"] == "t-2"


def test_a_write_that_no_replica_has_is_never_acknowledged_nor_is_its_replay(own_site, tmp_path):
    primary = own_site.redis
    primary.client.config_set("repl-diskless-sync-delay", 0)
    with Redis(tmp_path / "standby", "--replicaof", "127.0.0.1", primary.port).ready() as standby:
        until(lambda: primary.client.info().get("slave0", {}).get("state") == "online")
        clients = [own_site.client(replica) for replica in own_site.replicas(2)]
        until(lambda: clients[0].call("POST", "/api/tasks", {"title": "first"}, key="1").status_code == 200)
        standby.signal(signal.SIGSTOP)
        for client in clients:
            assert unavailable(client.call("POST", "/api/tasks", {"title": "second"}, key="2"))["may_have_happened"]
        assert clients[0].ids() == ["t-1", "t-2"]

        standby.signal(signal.SIGCONT)
        assert clients[1].ok("POST", "/api/tasks", {"title": "second"}, key="2")["task"]["id"] == "t-2"
        assert standby.client.exists("{bureau}:mission:2")


def test_sigterm_fails_readiness_ends_streams_and_finishes_what_is_in_flight(own_site):
    replica = own_site.replica(BUREAU_DRAIN_S=2)
    client, body = own_site.client(replica), b'{"title": "slow"}'
    with client.watch() as watch, closing(HTTPConnection("127.0.0.1", replica.port)) as slow:
        headers = {"authorization": f"Bearer {client.token}", "content-length": len(body)}
        slow.request("POST", "/api/tasks", body[:5], headers)
        replica.signal(signal.SIGTERM)
        until(lambda: client.call("GET", "/ready").status_code == 503)
        assert client.call("GET", "/api/tasks").headers["connection"] == "close"
        assert watch.response.read() == b""

        until(lambda: not is_listening(replica.port))
        slow.send(body[5:])
        assert b'"slow"' in slow.getresponse().read()
    replica.wait()
