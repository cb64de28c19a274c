"""Rooms across replicas, and through time and crashes."""

from concurrent.futures import ThreadPoolExecutor

from tests.harness.debater import Socket, open_room, register, sit
from tests.harness.site import BOSS_TOKEN
from tests.harness.waiting import until


def common(socket, start):
    return [frame for frame in socket.seen if frame.get("seq", 0) >= start]


def test_six_bots_on_two_replicas_and_a_spectator_see_one_debate(own_site):
    replicas = own_site.replicas(2)
    balancer, boss = own_site.balancer(replicas), own_site.boss(replicas[0])
    room = open_room(boss, quorum=6)
    spectator = own_site.enter_context(Socket(balancer, f"/ws/spectator?room={room}&token={BOSS_TOKEN}"))
    bots = [own_site.enter_context(sit(replicas[n % 2], register(boss, f"bot{n}", room=room))) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(Socket.play, bots, "AAAABB"))
    assert results == [spectator.next("vote_result")] * 6
    assert results[0]["votes"] == {"For": 4, "Against": 2}

    start = next(frame["seq"] for frame in spectator.seen if frame["type"] == "chair_message")
    assert all(common(bot, start) == common(spectator, start) for bot in bots)
    speakers = [frame["agent"]["seat"] for frame in spectator.seen if frame["type"] == "turn_result"]
    assert speakers == [1, 2, 3, 4, 5, 6] * 3


def test_no_turn_is_doubled_and_no_vote_lost_when_a_replica_and_a_sweeper_are_killed(own_site):
    own_site.settings |= {"BUREAU_ROOM_PRESENCE_S": 3, "BUREAU_ROOM_VOTE_S": 4}
    sweeper, (doomed, other) = own_site.sweeper(), own_site.replicas(2)
    boss = own_site.boss(other)
    room = open_room(boss, quorum=4, rounds=1)
    keys = [register(boss, name, room=room) for name in "abcd"]
    a, _, c, d = (
        own_site.enter_context(sit(server, key))
        for server, key in zip([doomed, doomed, other, other], keys, strict=True)
    )
    a.next("your_turn")
    doomed.kill()

    a = own_site.enter_context(sit(other, keys[0]))
    a.next("your_turn")
    a.send("respond", message="Once.")
    assert "not your turn" in a.refused("respond", message="Twice.")
    for bot in (c, d):
        bot.next("your_turn")
        bot.send("respond", message="Here.")
    for bot in (a, c):
        bot.next("vote_called")
        bot.send("vote", option="B")
        d.next("vote_cast")
    sweeper.kill()
    sweeper.start()

    assert d.next("vote_result")["votes"] == {"For": 0, "Against": 2}
    said = [frame["message"] for frame in d.seen if frame["type"] == "turn_result" or frame.get("kind") == "skip"]
    assert said == ["Once.", "b has left.", "Here.", "Here."]
    assert own_site.problems() == []


def test_time_skips_a_silent_speaker_lapses_a_seat_and_cleans_a_room_up(own_site):
    times = {"GATHER_S": 0.1, "TURN_S": 0.2, "VOTE_S": 0.2, "GRACE_S": 1, "KEEP_MIN": 0.01, "ROUNDS": 1}
    own_site.settings |= {f"BUREAU_ROOM_{name}": value for name, value in times.items()}
    own_site.sweeper()
    boss = own_site.boss(own_site.replica())
    room, unused = open_room(boss), register(boss, "never connects")
    with sit(boss, register(boss, "silent", room=room)) as silent:
        assert silent.chair_says("skip") == "silent ran out of time."
        assert silent.next("vote_result")["winner"] is None
        assert silent.next("error")["code"] == "unauthorized"
    assert (boss.get("/api/v1/rooms"), "No option wins" in boss.read(f"projects/general/boardroom/{room}.md")) == (
        {"rooms": []},
        True,
    )
    until(lambda: boss.get("/status")["seatsAvailable"] == 6)
    assert boss.call("GET", f"/api/v1/agents/events?key={unused}").status_code == 401
    assert own_site.redis.client.keys("*room*:r-*") == []
