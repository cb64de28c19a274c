import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect

from hub.overview.history import History
from tests.harness.client import Client, Watch
from tests.harness.waiting import PATIENCE_S


@pytest.fixture
def sign_in(visitor):
    """Signs the visitor in. Its writes come from the hub's own pages unless a test says otherwise."""
    visitor.http.headers["origin"] = visitor.url
    return lambda **given: visitor.call("POST", "/api/session", given)


def test_a_link_signs_the_boss_in_once_with_a_cookie_that_scripts_cannot_read(boss, agents, visitor, sign_in):
    assert agents.refused("POST", "/api/session/link")[0] == 403
    code = boss.ok("POST", "/api/session/link")["url"].partition("#code=")[2]
    assert (visitor.get("/api/session")["signed_in"], sign_in(token=code).status_code) == (False, 401)
    cookie = sign_in(code=code).headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, boss.token in cookie) == (True, True, False)
    assert (visitor.create()["created_by"], sign_in(code=code).status_code) == ("human", 410)

    kept = dict(visitor.http.cookies)
    visitor.ok("DELETE", "/api/session")
    visitor.http.cookies.update(kept)
    assert visitor.call("GET", "/api/tasks").status_code == 401


@pytest.mark.parametrize("origin", ["https://evil.example", "http://127.0.0.1:1", "null", None])
def test_a_cookie_writes_only_from_the_hubs_own_pages(boss, visitor, sign_in, origin):
    sign_in(token=f" {boss.token}\n")
    del visitor.http.headers["origin"]
    visitor.http.headers.update({"origin": origin} if origin else {})
    assert visitor.refused("POST", "/api/tasks", {"title": "x"})[0] == 403
    if origin:
        assert sign_in(token=boss.token).status_code == 403


def test_a_session_has_its_tokens_rights_and_ends_with_it(site, boss, agents, visitor, sign_in):
    assert sign_in(token=agents.token).json()["boss"] is False
    assert visitor.refused("POST", "/api/projects", {"label": "x"})[0] == 403

    sign_in(token=boss.token)
    with Client(site.shared.url) as rotated:
        rotated.http.cookies.set(f"bureau-{site.shared.port}", *visitor.http.cookies.values())
        assert rotated.get("/api/session")["signed_in"] is False

    assert sign_in(token=boss.mint("ada", "general")).json()["walled"] is True
    assert visitor.refused("GET", "/api/mcp")[0] == 403
    boss.ok("DELETE", "/api/tokens/k-1")
    assert visitor.get("/api/session")["signed_in"] is False


def test_the_last_day_is_counted_by_the_hour(site, agents):
    agents.patch(agents.working(), status="done")
    site.with_services(lambda services: services.get(History).sample())
    (hour,) = site.redis.client.hkeys("{bureau}:hours")
    site.redis.client.hset("{bureau}:hours", int(hour) - 2, '{"done": 0, "queued": 7}')
    for _ in range(2):
        agents.patch(agents.working(), status="done")
    hours = agents.get("/api/history")["hours"]
    assert (len(hours), [(each["done"], each["queued"]) for each in hours if each["done"] is not None]) == (
        24,
        [(1, 7), (2, 0)],
    )


@pytest.mark.parametrize("how", ["signs out", "signs in again", "is missed"])
def test_a_sessions_streams_and_sockets_end_with_it_and_no_others(site, boss, visitor, sign_in, how):
    sign_in(token=boss.token)
    cookie = {"cookie": "; ".join(f"{name}={value}" for name, value in visitor.http.cookies.items())}
    address = visitor.url.replace("http", "ws") + "/ws/spectator"
    with (
        Watch(visitor.url, None, "", None, cookie) as other_tab,
        connect(address, additional_headers=cookie, origin=visitor.url, proxy=None) as spectator,
        boss.watch() as by_token,
    ):
        boss.create()
        assert other_tab.next()[0] == "task.created"
        if how == "is missed":
            site.redis.client.delete(*site.redis.client.keys("*session:*"))
            site.redis.client.client_kill_filter(_type="pubsub")
        else:
            visitor.ok("DELETE", "/api/session") if how == "signs out" else sign_in(token=boss.token)
        with pytest.raises(EOFError):
            other_tab.next()
        with pytest.raises(ConnectionClosed, match="4401"):
            [spectator.recv(PATIENCE_S) for _ in range(100)]
        boss.create()
        assert [type for type, _ in by_token.take(2)] == ["task.created"] * 2
