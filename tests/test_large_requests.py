"""Large bodies and replies: what is refused, what waits, and that a replica's memory stays bounded through them."""

import select
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from loadtest.bench.requests import ATTACHMENT, ITEMS, KEYS, NESTED, WIDE, tool, unfinished
from tests.harness.raw import MIB, Crowd, Raw, head, peak_mb, request
from tests.harness.site import AGENTS_TOKEN as TOKEN

measures_memory = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def replica(own_site):
    own_site.redis.client.config_set("appendonly", "no")
    replica = own_site.replica(BUREAU_BRAIN_JOURNAL_MB=1000)
    own_site.wipe()
    return replica


@pytest.mark.parametrize("path", ["/api/session", "/api/v1/agents/actions", "/api/v1/agents/register"])
def test_a_call_that_may_need_no_token_takes_only_a_small_body(site, path):
    chunked = head("POST", path, TOKEN, None, "transfer-encoding: chunked") + b"30000\r\n" + bytes(0x30000)
    for start in (head("POST", path, TOKEN, 128 * 1024 + 1), chunked):
        with Raw(site.strict, start) as client:
            status, refusal = client.reply()
            assert (status, "128 KiB" in refusal["error"]) == (413, True)


def test_a_large_form_is_read_only_for_a_real_link(site, boss, visitor):
    with Raw(site.strict, head("POST", "/r/bogus", None, MIB)) as client:
        assert client.reply()[0] == 410

    id, comment = boss.working(), "é, [100%] + & =" * 100
    task = boss.patch(id, status="review", items=[{"title": "x"}] * 500)
    fields = {f"{kind}_i{n}": value for n in range(1, 501) for kind, value in (("v", "approved"), ("c", comment))}
    for _ in range(2):
        link = f"/r/{task['review_links']['approve']['token']}"
        assert visitor.call("POST", link, key="once", content=urlencode(fields)).status_code == 200
    assert {(item["verdict"], item["comment"]) for item in boss.task(id)["items"]} == {("approved", comment)}


def test_a_heavy_request_may_not_wait(agents):
    mcp, claim = agents.get("/api/mcp")["url"], {"agent": "ada", "wait": 60, "padding": [[]] * 5000}
    assert agents.refused("POST", "/api/tasks/claim", claim)[:2] == (413, "too_large")
    assert "too_large" in agents.ok("POST", mcp, tool("claim_mission", **claim))["result"]["content"][0]["text"]


def test_only_a_tools_arguments_may_be_large(agents):
    mcp, large = agents.get("/api/mcp")["url"], "x" * 200_000
    assert not agents.ok("POST", mcp, tool("write_knowledge", file="a.md", content=large))["result"].get("isError")
    assert agents.refused("POST", mcp, tool("whoami") | {"id": large})[:2] == (413, "too_large")


@measures_memory
def test_bodies_that_grow_when_parsed_do_not_fill_a_replica(own_site, replica):
    mcp = own_site.client(replica).get("/api/mcp")["url"].removeprefix(replica.url)
    for path, body, status in [
        ("/api/session", NESTED, 413),
        ("/api/tasks", NESTED, 400),
        ("/api/tasks", KEYS, 400),
        (mcp, NESTED, 400),
        ("/api/knowledge", {"file": "a.md", "content": WIDE}, 413),
        (mcp, tool("write_knowledge", file="a.md", content=WIDE), 200),
    ]:
        with Crowd(replica, 3) as crowd:
            crowd.send(request("POST", path, TOKEN, body))
            assert {member.reply()[0] for member in crowd.members} == {status}
    assert peak_mb(replica) < 300


@measures_memory
def test_unfinished_uploads_neither_fill_a_replica_nor_keep_others_out(own_site, replica):
    other = own_site.boss(replica).mint("other")
    upload = request("POST", "/api/knowledge", other, ATTACHMENT)
    with Raw(replica, upload[: 6 * MIB]) as slow, Crowd(replica, 32) as crowd:
        crowd.send(unfinished("/api/knowledge", TOKEN))
        same_token = own_site.client(replica)
        same_token.register("ada")
        same_token.ok("POST", "/api/knowledge", ATTACHMENT)
        slow.sendall(upload[6 * MIB :])
        assert slow.reply()[0] == 200
        dropped = select.select(crowd.members, [], [], 0)[0]
        assert {member.refusal() for member in dropped} == {(503, "unavailable")}
    assert peak_mb(replica) < 300


@measures_memory
def test_more_uploads_and_downloads_at_once_than_there_is_room_for_all_succeed(replica):
    def call(message):
        with Raw(replica, message) as client:
            return client.reply()[0]

    upload = request("POST", "/api/knowledge", TOKEN, ATTACHMENT)
    download = request("GET", f"/api/knowledge?file={ATTACHMENT['file']}", TOKEN)
    with ThreadPoolExecutor(16) as threads:
        for message in (upload, download):
            assert list(threads.map(call, [message] * 16)) == [200] * 16
    assert peak_mb(replica) < 300


@measures_memory
def test_unread_replies_neither_fill_a_replica_nor_keep_others_out(own_site, replica):
    boss = own_site.boss(replica)
    boss.ok("POST", "/api/knowledge", ATTACHMENT)
    with Crowd(replica, 50) as crowd:
        crowd.send(request("GET", f"/api/knowledge?file={ATTACHMENT['file']}", TOKEN) * 2)
        assert boss.get("/api/knowledge", file=ATTACHMENT["file"])["content_base64"] == ATTACHMENT["content"]
    assert peak_mb(replica) < 300


@measures_memory
@pytest.mark.parametrize("path", ["/api/tasks/t-1", "/api/tasks"])
def test_unread_streams_neither_fill_a_replica_nor_keep_others_out(own_site, replica, path):
    boss = own_site.boss(replica)
    id = boss.patch(boss.working(), **ITEMS)["id"]
    with Crowd(replica, 200) as crowd:
        crowd.send(request("GET", path, TOKEN))
        assert len(boss.task(id)["items"]) == 500
        assert peak_mb(replica) < 300


def test_more_streams_at_once_than_there_is_room_for_all_succeed(own_site, replica):
    boss = own_site.boss(replica)
    id = boss.patch(boss.working(), agent="ada", items=ITEMS["items"][:40])["id"]
    readers = [own_site.client(replica, boss.mint(f"agent-{number}")) for number in range(60)] + [boss] * 20
    with ThreadPoolExecutor(len(readers)) as threads:
        assert set(threads.map(lambda reader: len(reader.task(id)["items"]), readers)) == {40}


def test_a_callers_reads_do_not_wait_behind_all_of_anothers(own_site, replica):
    boss = own_site.boss(replica)
    boss.write("large.md", "x" * 5_000_000)
    with Crowd(replica, 400) as crowd:
        crowd.send(request("GET", "/api/knowledge?file=large.md", TOKEN))
        boss.read("large.md")
        assert own_site.redis.client.info("stats")["total_net_output_bytes"] < 200 * 5_000_000
