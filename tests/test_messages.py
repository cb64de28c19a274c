from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

from hub.messages.store import Inboxes
from tests.harness.waiting import until
from tests.test_mcp import Door


def post(client, body, **fields):
    return client.ok("POST", "/api/messages", {"from": "ada", "body": body} | fields)["message"]


def bodies(reply):
    return [message["body"] for message in reply["messages"]]


def test_an_inbox_holds_what_is_to_a_name_from_it_or_to_everyone(hub):
    first = post(hub, "all")
    assert first == {"id": "m-1", "ts": first["ts"], "from": "ada", "to": "*", "body": "all", "task_id": None}
    post(hub, "to bob", to="bob", task_id="t-1")
    post(hub, "from bob", to="cy", **{"from": "bob"})
    post(hub, "to herself", to="ada")

    assert bodies(hub.get("/api/messages", **{"for": "bob"})) == ["all", "to bob", "from bob"]
    assert bodies(hub.ok("POST", "/api/messages/inbox", {"for": "ada"})) == ["all", "to bob", "to herself"]
    assert bodies(hub.get("/api/messages", **{"for": "zoe"})) == ["all"]
    assert len(hub.get("/api/messages")["messages"]) == 4


def test_a_message_needs_a_sender_and_a_body(agents, boss):
    assert agents.refused("POST", "/api/messages", {"body": "x"})[2].startswith("from:")
    assert agents.refused("POST", "/api/messages", {"from": "ada"})[2].startswith("body:")
    assert boss.ok("POST", "/api/messages", {"body": "x"})["message"]["from"] == "human"


def test_since_takes_any_spelling_of_a_time_or_an_id(agents):
    first, _ = post(agents, "first"), post(agents, "second")
    moment = datetime.fromisoformat(first["ts"])
    elsewhere = moment.astimezone(timezone(timedelta(hours=5, minutes=30))).isoformat()
    for since in (first["id"], first["ts"], first["ts"].lower(), elsewhere, f"{moment:%Y-%m-%d %H:%M:%S.%f}"):
        assert bodies(agents.get("/api/messages", since=since)) == ["second"], since
    assert bodies(agents.ok("GET", f"/api/messages?since={elsewhere}")) == ["second"]
    assert bodies(agents.get("/api/messages", since="1960-01-01")) == ["first", "second"]
    for since in ("yesterday", "m-3"):
        assert agents.refused("GET", f"/api/messages?since={since}")[2].startswith("since:")


def test_a_burst_is_read_whole_by_following_ts(agents):
    with ThreadPoolExecutor(8) as pool:
        sent = list(pool.map(lambda n: post(agents, f"{n} " + "x" * 5000), range(450)))
    sent.sort(key=lambda message: message["ts"])
    assert len({message["ts"] for message in sent}) == 450

    read, more = [], []
    while not more or more[-1]:
        reply = agents.get("/api/messages", since=read[-1]["ts"] if read else "2000-01-01T00:00:00Z")
        read += reply["messages"]
        more.append(reply["more"])
    assert (read, more) == (sent, [True, True, False])

    newest = agents.get("/api/messages")
    assert newest["messages"] == sent[-200:]
    earlier = agents.get("/api/messages", cursor=newest["next_cursor"], limit=1000)
    assert (earlier["messages"], earlier["next_cursor"]) == (sent[:-200], None)


def test_old_messages_are_trimmed(site, agents):
    def trim(**settings):
        return site.with_services(lambda services: services.get(Inboxes).trim(), **settings)

    old = post(agents, "old", to="bob")
    trim()
    assert bodies(agents.get("/api/messages")) == ["old"]
    until(lambda: trim(message_retention_days=1e-9) or not bodies(agents.get("/api/messages")))
    post(agents, "new")
    assert bodies(agents.get("/api/messages", since=old["id"])) == ["new"]


def send_to(client, name, **options):
    reply = client.ok("POST", "/api/messages", {"from": "ada", "to": name, "body": "x"}, **options)
    return reply["message"]["to"], reply.get("warning")


def test_one_clear_match_is_delivered_and_any_other_name_is_stored_with_a_warning(agents):
    for name in ("Grace", "Zoë", "twin", "Twin", "Boss"):
        agents.register(name)
    for given, meant in [
        ("grace", "Grace"),
        (" @GRACE", "Grace"),
        ("ZOE\u0308", "Zoë"),
        ("@Twin", "Twin"),
        ("@Human", "human"),
    ]:
        assert send_to(agents, given) == (meant, None)
    assert len(agents.get("/api/messages", **{"for": "Grace"})["messages"]) == 2

    for given, hint in [
        ("Garce", 'mean "Grace"?'),
        ("TWIN", '"twin" or "Twin"'),
        ("humna", '"human"'),
        ("boss", '"human"'),
    ]:
        to, warning = send_to(agents, given)
        assert (to, hint in warning) == (given, True)
    assert send_to(agents, "newcomer")[1].endswith("has that name")
    assert "Grace" in Door(agents).call("send_message", to="Garce", body="x")["warning"]


def test_a_retried_message_keeps_its_addressee_and_a_wall_hides_the_nearest_names(agents, minted):
    assert send_to(agents, "grace", key="k")[0] == "grace"
    agents.register("Grace")
    assert send_to(agents, "grace", key="k")[0] == "grace"
    walled = minted("ada", "general")
    assert (send_to(walled, "grace")[0], "Grace" in send_to(walled, "Garce")[1]) == ("Grace", False)


def test_a_name_that_has_a_token_is_never_taken_for_another(agents, boss):
    agents.register("Grace")
    boss.mint("grace", "general")
    assert send_to(agents, "grace") == ("grace", None)
