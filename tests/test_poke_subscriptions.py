import asyncio
import json
import time
from email.utils import formatdate

import pytest

from hub.pokes.addresses import is_refused, resolve
from poker.courier import backoff
from poker.receiver import retry_after
from tests.test_starting import last_words

URL = "http://127.0.0.1:9/hook"
SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


def test_the_boss_subscribes_lists_and_deletes(boss, agents):
    wanted = {
        "url": "http://user:hunter2@127.0.0.1:9/webhook/0f8fad5b-d9cb-469f-a165?key=hunter2",
        "events": "Task.Review, task.done",
        "filter": {"gate": "Critic", "priority": "2", "assignee": None},
        "headers": {"X-Key": "hunter2"},
        "secret": SECRET,
    }
    poke = boss.ok("POST", "/api/pokes", wanted)["poke"]
    assert boss.ok("POST", "/api/pokes", wanted)["poke"] == poke
    listed = boss.call("GET", "/api/pokes")
    assert listed.json() == {"pokes": [poke]}
    assert not any(secret in listed.text for secret in ("hunter2", "0f8fad5b", SECRET[6:]))
    assert (poke["events"], poke["signed"], poke["backlog"]) == (["task.review", "task.done"], True, 0)
    assert poke["filter"] == {"assignee": None, "gate": "critic", "priority": 2}

    for method, path in [("GET", ""), ("POST", ""), ("GET", "/failures"), ("DELETE", f"/{poke['id']}")]:
        assert agents.refused(method, f"/api/pokes{path}")[0] == 403
    assert boss.ok("DELETE", f"/api/pokes/{poke['id']}") == {"deleted": True}
    assert [boss.refused(*call)[0] for call in [("DELETE", "/api/pokes/p-1"), ("POST", "/api/pokes/p-1/test")]] == [
        404,
        404,
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "file:///etc/passwd"},
        {"url": "http://127.0.0.1:port/"},
        {"url": "http://a..b/"},
        {"events": ["task.reviewed"]},
        {"filter": {"gates": "critic"}},
        {"filter": {"gate": ["critic"]}},
        {"headers": {"x": "a\r\nb: c"}},
        {"headers": {"Content-Length": "1"}},
        {"secret": "hunter2"},
        {"secret": "whsec_!"},
        {"wrap": "html"},
        {"every_min": 0},
        {"unless_seen": {"agents": []}},
    ],
)
def test_a_bad_subscription_names_its_field(boss, wrong):
    status, _, error = boss.refused("POST", "/api/pokes", {"url": URL} | wrong)
    assert (status, error.startswith(*wrong)) == (400, True), error


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ("[{url: 1}]", "is not valid JSON"),
        (json.dumps({"url": URL}), "should be a list"),
        (json.dumps([{"url": URL}, {"url": URL, "secret": "hunter2"}]), "entry 2: secret"),
        (json.dumps([{"url": URL, "event": ["task.done"]}]), "entry 1: event"),
    ],
)
def test_a_malformed_setting_stops_the_start(site, value, says):
    line = last_words("poker", **site.settings, BUREAU_POKES=value)
    assert (line.startswith(f"poker: BUREAU_POKES: {says}"), "hunter2" in line) == (True, False), line


def test_link_local_addresses_are_refused_and_private_ones_are_not():
    refused = ["169.254.0.1", "::ffff:169.254.0.1", "64:ff9b::a9fe:1", "fe80::1%eth0", "fd00:ec2::1"]
    allowed = ["127.0.0.1", "::1", "10.0.0.7", "192.168.1.2", "fd12::1", "203.0.113.5"]
    assert list(filter(is_refused, refused + allowed)) == refused
    assert asyncio.run(resolve("2130706433")) == ["127.0.0.1"]


def test_the_waits_between_attempts():
    assert all(1 <= backoff(1) <= 2 and 30 <= backoff(5000) <= 60 for _ in range(100))
    assert [retry_after(header) for header in ("7", " 1.5", "", "-1", "soon", "nan")] == [
        7,
        1.5,
        None,
        None,
        None,
        None,
    ]
    assert retry_after(formatdate(time.time() + 600, usegmt=True)) == pytest.approx(600, abs=60)
