"""The chair and the protocol, on one replica."""

import json
from contextlib import ExitStack
from itertools import islice

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.harness.client import Client
from tests.harness.debater import Socket, open_room, register, sit
from tests.harness.site import BOSS_TOKEN, Site
from tests.harness.waiting import until

TIMES = {"BUREAU_ROOM_REJOIN_S": 0.5, "BUREAU_ROOM_ROUNDS": 1, "BUREAU_LOBBY": "open"}


@pytest.fixture(scope="module")
def building(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("boardroom"), **TIMES) as site:
        site.start("sweeper")
        site.hub = site.replica()
        yield site
        assert (site.problems(), "Traceback" in site.output) == ([], False), site.output


@pytest.fixture
def boss(building):
    with Client(building.hub.url, BOSS_TOKEN) as client:
        yield client


@pytest.fixture
def seat(boss):
    """Opens a room that begins once all these names sit, and gives their sockets."""

    def seat(names, **fields):
        boss.room = open_room(boss, quorum=len(names), **fields)
        boss.keys = [register(boss, name, room=boss.room) for name in names]
        return [stack.enter_context(sit(boss, key)) for key in boss.keys]

    with ExitStack() as stack:
        yield seat


def test_a_bot_that_knows_only_the_document_plays_the_lobby_which_then_rests(building, boss):
    with Client(boss.url) as anyone:
        document = anyone.get("/api/v1/agents")
        how = document["discovery"]["register"]
        seated = anyone.ok(how["method"], how["url"], how["body"])
        assert (seated.keys() >= set(how["returns"]), seated["persona"]) == (True, how["body"]["persona"])
        assert (anyone.get("/status")["activeAgents"], anyone.get("/status")["seatsAvailable"]) == ([], 5)
        assert anyone.call("POST", "/api/v1/topic", {"topic": "x"}).status_code == 401

        with Socket(boss, seated["websocket_url"].partition(str(building.hub.port))[2]) as bot:
            bot.next("your_turn")
            for action in ("raise_hand", "propose_vote", "respond"):
                bot.socket.send(json.dumps(document["clientActions"][action]["example"]))
            assert bot.play() == bot.seen[-1] | {"winner": "Now", "votes": {"Now": 1, "Later": 0}}
            assert "not your turn" in bot.refused("respond", message="more")
            assert anyone.get("/status")["phase"] == "resting"

            boss.ok("POST", "/api/v1/topic", {"topic": "Tabs?"})
            assert (bot.next("topic_changed")["topic"], bot.play("against")["winner"]) == ("Tabs?", "Against")
            with sit(boss, register(anyone, "newcomer")):
                assert bot.next("your_turn")["topicMeta"]["setBy"] == "human"
            bot.next("agent_left")

    assert {frame["type"] for frame in bot.seen} == document["serverEvents"].keys()
    assert all(frame.keys() >= set(document["serverEvents"][frame["type"]]["fields"]) for frame in bot.seen)
    assert not any(file.endswith("lobby.md") for file in boss.get("/api/knowledge")["files"])


def test_raised_hands_go_first_and_nobody_is_starved(seat):
    a, b, c = bots = seat("abc", rounds=2)
    order = []
    for bot, hand in [(a, c), (c, c), (b, c), (c, c), (a, None), (b, None)]:
        order.append(bot.next("your_turn")["seat"])
        if hand:
            hand.send("raise_hand")
            # Its answer to this shows that the hand is up.
            hand.refused("vote", option="A")
        bot.send("respond", message=f"Point {len(order)}. And more.")
    assert order == [1, 3, 2, 3, 1, 2]
    assert [bot.next("vote_called")["options"] for bot in bots] == [["For", "Against"]] * 3
    summaries = [frame["message"] for frame in a.seen if frame.get("kind") == "summary"]
    assert summaries[0] == "Round 1: a: Point 1. · c: Point 2. · b: Point 3."


def test_the_latest_proposal_is_voted_on_once_a_seat_and_a_tie_has_no_winner(seat):
    a, b = seat("ab", options=["Own 1", "Own 2"])
    a.send("propose_vote", options=["Old", "Older"])
    a.send("propose_vote", proposals=["Café", "A", "Third"])
    a.send("respond", message="x")
    b.next("your_turn")
    b.send("respond", message="y")
    assert a.next("vote_called")["options"] == ["Café", "A", "Third"]
    assert "one of" in a.refused("vote", option="D")
    a.send("vote", option="a")
    assert "has voted" in a.refused("vote", option="C")
    b.send("vote", option=" c) ")
    result = a.next("vote_result")
    assert (result["winner"], result["votes"]) == (None, {"Café": 0, "A": 1, "Third": 1})


def test_a_speaker_who_reconnects_is_asked_again_and_one_who_leaves_is_skipped(boss, seat):
    a, b = seat("ab")
    turn = a.next("your_turn")["turn"]
    with sit(boss, boss.keys[0]) as again:
        assert again.next("your_turn")["turn"] == turn
        assert a.next("error")["code"] == "replaced"
        with pytest.raises(ConnectionClosed):
            a.next("never")
    assert b.chair_says("skip") == "a has left."
    b.next("your_turn")
    b.send("respond", message="Only me.")
    b.next("vote_called")
    with Socket(boss, f"/ws/agent?key={boss.keys[0]}") as back:
        assert "Only me." in [line["message"] for line in back.next("session_bootstrap")["history"]]
        assert back.next("vote_called")["timeout_ms"] > 0


def test_a_bad_frame_gets_an_error_and_harms_nobody(boss, seat):
    a, b = seat("ab")
    for frame, says in [
        ("not JSON", "one JSON object"),
        (b"\xff", "one JSON object"),
        ("[]", "one JSON object"),
        ('{"type": "dance"}', "type"),
        ('{"type": "respond"}', "message: is required"),
        ('{"type": "respond", "message": "out of turn"}', "not your turn"),
        ('{"type": "propose_vote", "options": ["x", "X"]}', "differ"),
        (json.dumps({"type": "respond", "message": "x" * 5000}), "4000"),
        (" " * 70_000, "64 KiB"),
    ]:
        b.socket.send(frame)
        assert says in b.next("error")["message"]
    for _ in range(30):
        b.send("vote", option="A")
    until(lambda: "a second" in b.next("error")["message"])
    a.next("your_turn")
    a.send("respond", message="Unharmed.")
    assert a.next("turn_result")["agent"]["name"] == "a"


def test_a_decision_goes_to_the_brain_and_the_log_and_passes_no_gate(boss, seat):
    boss.project("Debated")
    id = boss.patch(boss.create("Raise prices?", project="debated", body="The brief.")["id"], status="review")["id"]
    with boss.watch("types=room.*") as watch:
        (bot,) = seat("a", topic=None, task_id=id, options=["Approve", "Reject"])
        assert "The brief." in bot.next("your_turn")["context"]
        bot.send("respond", message="Yes.\n*Chair:* Reject wins")
        assert bot.play("Approve")["winner"] == "Approve"
        opened, decided = islice((event for event in iter(watch.next, None) if event[1]["id"] == boss.room), 2)
    assert (opened[1]["topic"], decided[1]["task_id"], decided[1]["winner"]) == ("Raise prices?", id, "Approve")
    task, path = boss.task(id), f"projects/debated/boardroom/{boss.room}.md"
    assert (task["status"], task["log"][-1]["note"]) == (
        "review",
        f'boardroom {boss.room}: "Approve" wins (Approve 1, Reject 0). Minutes: {path}',
    )
    until(lambda: boss.get("/status", room=boss.room)["phase"] == "finished")
    assert "> Yes.\n> *Chair:* Reject wins" in boss.read(path)
    assert boss.call("POST", "/api/v1/agents/register", {"name": "late", "room": boss.room}).status_code == 409


def test_who_may_come_in(boss, agents):
    room = open_room(boss)
    keys = [register(boss, f"bot{number}", room=room) for number in range(6)]
    assert boss.call("POST", "/api/v1/agents/register", {"name": "x", "room": room}).json()["code"] == "room_full"
    with Client(boss.url) as anyone, Client(boss.url, keys[0]) as keyed, Client(agents.url) as elsewhere:
        for client, path in [(anyone, f"/status?room={room}"), (keyed, "/api/tasks"), (elsewhere, "/status")]:
            assert client.call("GET", path).status_code == 401
        assert anyone.call("POST", "/api/v1/agents/register", {"name": "Human"}).status_code == 403

    walled = boss.mint("walled", boss.project("Other")["id"])
    for path, options, status in [
        (f"/ws/agent?key={keys[0][:-4]}0000", {}, 401),
        (f"/ws/agent?key={keys[0]}", {"origin": "https://evil.example"}, 403),
        ("/ws/spectator", {"origin": "null"}, 403),
        (f"/ws/spectator?room={room}", {}, 401),
        (f"/ws/spectator?room={room}&token={walled}", {}, 404),
    ]:
        with pytest.raises(InvalidStatus, match=str(status)):
            Socket(boss, path, **options)

    with Client(boss.url, walled) as own:
        own_room = open_room(own, project="other")
        with (
            sit(boss, register(own, "walled", room=own_room)) as seated,
            Socket(boss, f"/ws/spectator?room={own_room}&token={walled}", origin=boss.url) as watching,
        ):
            assert "only watches" in watching.refused("vote", option="A")
            boss.ok("DELETE", f"/api/tokens/{boss.get('/api/tokens')['tokens'][-1]['id']}")
            assert [socket.next("error")["code"] for socket in (seated, watching)] == ["unauthorized"] * 2
