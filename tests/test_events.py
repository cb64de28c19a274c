import re
import socket
import subprocess
import threading

import pytest

from hub.pokes.store import Pokes
from tests.harness.processes import Redis
from tests.harness.site import AGENTS_TOKEN
from tests.harness.waiting import until


def trim(site, **settings):
    while site.with_services(lambda services: services.get(Pokes).trim_events(), **settings):
        pass


def test_every_change_has_its_event(boss):
    with boss.watch() as watch:
        assert watch.response.getheader("cache-control") == "no-store"
        boss.register("ada")
        boss.beat("ada", activity="editing")
        boss.project("site")
        boss.ok("PATCH", "/api/projects/site", {"capacity": 2})
        boss.ok("POST", "/api/projects/rename", {"from": "site", "to": "web"})
        boss.ok("DELETE", "/api/projects/web")
        id = boss.working(body="The brief")
        for status in ("in_progress", "blocked", "queued", "review", "done", "failed", "discarded"):
            task = boss.patch(id, status=status, note=f"to {status}")
        message = boss.ok("POST", "/api/messages", {"body": "hello"})["message"]
        boss.ok("DELETE", "/api/agents/ada")
        events = watch.take(17)

    assert [type for type, _ in events] == [
        *("agent.registered", "agent.heartbeat"),
        *("project.created", "project.renamed", "project.renamed", "project.deleted"),
        *("task.created", "task.claimed", "task.updated", "task.blocked", "task.requeued", "task.review"),
        *("task.done", "task.failed", "task.updated", "message.posted", "agent.removed"),
    ]
    mission = {name: value for name, value in task.items() if name not in ("body", "log", "log_total")}
    assert events[-3][1] == mission | {"by": "human", "prev_status": "failed", "note": "to discarded"}
    assert (events[1][1]["activity"], events[4][1]["from"], events[-2][1]) == ("editing", "site", message)


def test_large_items_are_left_out_of_events_by_name(agents):
    id = agents.create()["id"]
    with agents.watch() as watch:
        agents.patch(id, items=[{"title": "small"}], artifact="a.png")
        agents.patch(id, items=[{"title": "large", "body": "x" * 20_000}])
        (_, small), (_, large) = watch.take(2)
    assert (small["items"][0]["title"], "omitted" in small) == ("small", False)
    assert (large["omitted"], "items" in large, len(large["artifacts"])) == (["items"], False, 1)


def test_types_narrow_a_stream(agents):
    with agents.watch("types=task.*,+Message.Posted") as watch:
        agents.register("ada")
        agents.beat("ada")
        agents.create()
        agents.ok("POST", "/api/messages", {"from": "ada", "body": "x"})
        assert [type for type, _ in watch.take(2)] == ["task.created", "message.posted"]
    assert "tasks.*" in agents.refused("GET", "/api/events?types=tasks.*")[2]


def test_a_watcher_that_has_seen_nothing_yet_resumes_without_heartbeats(agents):
    agents.register("ada")
    with agents.watch() as first:
        assert first.last_id == agents.get("/api/state")["last_event_id"]
    agents.beat("ada")
    agents.create()
    with agents.watch(f"last_event_id={first.last_id}") as second:
        assert second.next()[0] == "task.created"


def test_a_watcher_is_told_when_its_replica_may_have_missed_heartbeats(site, agents):
    with agents.watch() as everything, agents.watch("types=task.*") as missions:
        site.redis.client.client_kill_filter(_type="pubsub")
        assert everything.response.readline() == b": heartbeats missed\n"
        agents.create()
        assert missions.response.readline().startswith(b"id: ")


def test_trimming_keeps_the_young_and_the_recent_and_a_lost_cursor_resyncs(site, agents):
    agents.create()
    oldest = agents.get("/api/state")["last_event_id"]
    for _ in range(299):
        agents.create()

    for settings, kept in [({}, 300), ({"event_ceiling": 250}, 250), ({"event_retention_hours": 1e-9}, 200)]:
        trim(site, **settings)
        assert site.redis.client.xlen("{bureau}:events") == kept
    assert len(agents.get("/api/state")["log"]) == 200

    for lost in (oldest, "0-0", "999-1", "nonsense"):
        with agents.watch("types=task.created", last_id=lost) as watch:
            assert watch.next()[0] == "resync"
            assert watch.last_id == agents.get("/api/state", limit=1)["last_event_id"]
            id = agents.create()["id"]
            assert watch.next()[1]["id"] == id


def test_a_watcher_cut_off_from_one_replica_resumes_on_another(own_site):
    doomed, other = own_site.replicas(2)
    writer = own_site.client(other)
    writing = threading.Thread(target=lambda: [writer.create() for _ in range(600)])
    seen = []
    with own_site.client(doomed).watch() as watch:
        writing.start()
        seen += watch.take(100)
        doomed.kill()
    with writer.watch(last_id=watch.last_id) as resumed:
        seen += resumed.take(200)
        own_site.redis.client.client_kill_filter(_type="pubsub")
        seen += resumed.take(300)
    writing.join()
    assert [event["id"] for _, event in seen] == [f"t-{number}" for number in range(1, 601)]


def test_events_that_a_failover_took_back_are_never_skipped_in_silence(own_site, tmp_path):
    own_site.settings["BUREAU_REDIS_WAIT_REPLICAS"] = 0
    client = own_site.client(own_site.replica())
    client.create("kept")
    primary = own_site.redis
    primary.client.config_set("repl-diskless-sync-delay", 0)
    with (
        Redis(tmp_path / "standby", "--replicaof", "127.0.0.1", primary.port).ready() as standby,
        client.watch() as live,
    ):
        until(lambda: standby.client.info()["master_link_status"] == "up")
        standby.client.replicaof("no", "one")
        client.create("taken back")
        assert live.next()[1]["title"] == "taken back"
        cursor = live.last_id

        promoted = own_site.client(own_site.replica(BUREAU_REDIS_URL=standby.url))
        promoted.create("took its number")
        with promoted.watch(last_id=cursor) as resumed:
            assert [event.get("title", type) for type, event in resumed.take(2)] == ["resync", "took its number"]

        standby.client.config_set("repl-diskless-sync-delay", 0)
        primary.client.replicaof("127.0.0.1", standby.port)
        until(lambda: primary.client.info()["master_link_status"] == "up")
        promoted.create("the next")
        assert live.next()[0] == "resync"


def resident_kib(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))


@pytest.fixture
def stalled(own_site):
    """A replica, and the socket of a watcher on it that does not read."""
    replica = own_site.replica()
    with socket.socket() as reader:
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        reader.connect(("127.0.0.1", replica.port))
        reader.sendall(f"GET /api/events?token={AGENTS_TOKEN} HTTP/1.1\r\nhost: x\r\n\r\n".encode())
        received = b""
        while b": connected" not in received:
            received += reader.recv(4096)
        yield replica, reader


def flood(client, megabytes):
    for _ in range(megabytes * 4):
        client.call("POST", "/api/messages", {"from": "ada", "body": "x" * 250_000})


def test_a_watcher_that_stops_reading_neither_grows_memory_nor_blocks_shutdown(own_site, stalled):
    replica, _ = stalled
    client = own_site.client(replica)
    flood(client, 10)
    before = resident_kib(replica)
    flood(client, 60)
    assert resident_kib(replica) - before < 15_000
    replica.stop()
    assert "Traceback" not in replica.output


def test_a_watcher_that_reads_again_has_missed_nothing(own_site, stalled):
    replica, reader = stalled
    flood(own_site.client(replica), 10)
    reader.settimeout(30)
    numbers = []
    with reader.makefile("rb") as lines:
        while len(numbers) < 40:
            numbers += map(int, re.findall(rb'^data: {"id":"m-(\d+)"', lines.readline()))
    assert numbers == list(range(1, 41))
