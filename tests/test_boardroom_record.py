"""What the hub says of a room, and what stays once it is closed."""

import json

from tests.harness.debater import Socket, open_room, register, sit
from tests.harness.site import BOSS_TOKEN, Site
from tests.harness.waiting import until
from tests.test_backup import done


def read(client, room):
    return client.get(f"/api/v1/rooms/{room}")["room"]


def close(boss, room):
    boss.ok("DELETE", f"/api/v1/rooms/{room}")


def decided(boss, **fields):
    room = open_room(boss, rounds=1, **fields)
    with sit(boss, register(boss, "ada", room=room)) as ada:
        ada.play()
    return room


def test_the_transcript_and_the_minutes_show_a_proposal_and_every_vote(own_site):
    own_site.sweeper()
    boss = own_site.boss(own_site.replica(BUREAU_ROOM_REJOIN_S=0.1))
    boss.sweep()
    room = open_room(boss, options=["Ship", "Hold"], rounds=1, quorum=2)
    ada, bob = (own_site.enter_context(sit(boss, register(boss, name, room=room))) for name in ("ada", "bob"))
    bob.send("propose_vote", options=["Rewrite", "Wait\n# Forged"])
    bob.next("vote_proposed")
    for bot in (ada, bob):
        bot.next("your_turn")
        bot.send("respond", message="Yes.")
    ada.next("vote_called")
    bob.close()
    ada.send("vote", option="A")
    ada.next("vote_result")

    status = read(boss, room)
    assert (status["outcome"], status["proposed_by"]["name"], status["own_options"]) == ("won", "bob", ["Ship", "Hold"])
    assert [(each["agent"]["name"], each["option"]) for each in status["ballots"]] == [
        ("ada", "Rewrite"),
        ("bob", None),
    ]
    minutes = boss.read(status["minutes"])
    for text in (minutes, str([line["message"] for line in status["transcript"]])):
        assert "bob (seat 2) proposed: A) Rewrite" in text
        assert "In place of: A) Ship" in text
        assert 'ada (seat 1) voted for "Rewrite".' in text
        assert "bob (seat 2) did not vote." in text
    assert "\n# Forged" not in minutes


def test_closing_files_what_was_said_once_and_tells_the_mission(boss, agents):
    id = boss.create()["id"]
    room = open_room(boss, task_id=id, rounds=1)
    with sit(boss, register(boss, "ada", room=room)) as ada, boss.watch("types=room.closed") as watch:
        ada.next("your_turn")
        ada.send("respond", message="Half way.")
        ada.next("vote_called")
        assert (read(boss, room)["actions"], read(agents, room)["actions"]) == (["close"], [])
        assert agents.refused("DELETE", f"/api/v1/rooms/{room}")[0] == 403
        close(boss, room)
        assert (ada.next("error")["code"], watch.next()[1]["by"]) == ("unauthorized", "human")
    closed = read(boss, room)
    assert (closed["phase"], closed["outcome"], closed["actions"]) == ("closed", "abandoned", [])
    assert "> Half way." in boss.read(closed["minutes"])
    assert boss.task(id)["log"][-1]["note"].endswith(f"before it decided. Minutes: {closed['minutes']}")
    assert boss.refused("DELETE", f"/api/v1/rooms/{room}")[0] == 404
    assert boss.refused("POST", "/api/v1/agents/register", {"name": "late", "room": room})[0] == 404


def test_a_brain_that_takes_no_writes_does_not_keep_a_room_open(site, boss):
    id = boss.create()["id"]
    site.redis.client.hdel("{bureau}:brain", "open")
    room = decided(boss, task_id=id)
    assert read(boss, room)["phase"] == "filing"
    close(boss, room)
    site.redis.client.hset("{bureau}:brain", "open", 1)
    assert (read(boss, room)["minutes"], "could not take" in boss.task(id)["log"][-1]["note"]) == (None, True)


def test_a_missions_rooms_outlast_a_rename_and_keep_the_wall(boss, minted):
    boss.project("One")
    boss.project("Two")
    id = boss.create(project="one")["id"]
    first, _, second = decided(boss, task_id=id), open_room(boss), open_room(boss, task_id=id)
    minutes = boss.read(read(boss, first)["minutes"])
    close(boss, first)
    boss.ok("POST", "/api/projects/rename", {"from": "one", "to": "uno"})
    path, walled = f"projects/uno/boardroom/{first}.md", minted("bob", "two")

    def listed(client):
        return [(room["id"], room["minutes"]) for room in client.get("/api/v1/rooms", task_id=id)["rooms"]]

    assert (listed(boss), boss.read(path)) == ([(first, path), (second, None)], minutes)
    assert (listed(walled), walled.call("GET", f"/api/v1/rooms/{first}").status_code) == ([], 404)
    boss.patch(id, project="two")
    assert (listed(boss)[0], listed(walled)[0]) == ((first, path), (first, None))


def test_a_room_from_before_votes_had_names_still_reads_and_closes(site, boss):
    room = decided(boss)
    record = json.loads(site.redis.client.get(key := f"{{bureau}}:room:{room}"))
    del record["voters"], record["filed_in"]
    site.redis.client.set(key, json.dumps(record))
    close(boss, room)
    assert (read(boss, room)["outcome"], read(boss, room)["minutes"]) == (
        "won",
        f"projects/general/boardroom/{room}.md",
    )


def test_a_new_topic_abandons_the_lobbys_debate(boss):
    with sit(boss, register(boss, "ada")) as ada:
        ada.next("your_turn")
        boss.ok("POST", "/api/v1/topic", {"topic": "Tabs?"})
        assert ada.chair_says("abandoned") == "The topic has changed, so this debate is abandoned."


def test_a_lapsed_seat_is_told_and_a_room_that_is_cleaned_up_is_exported(own_site, tmp_path):
    own_site.settings |= {"BUREAU_ROOM_KEEP_MIN": 0.001, "BUREAU_ROOM_GRACE_S": 1}
    own_site.sweeper()
    boss = own_site.boss(own_site.replica())
    boss.sweep()
    with Socket(boss, f"/ws/spectator?changes=1&token={BOSS_TOKEN}") as watching:
        watching.next("room_changed")
        register(boss, "never comes")
        for state in ("reserved", "free"):
            while watching.next("room_changed") and read(boss, "lobby")["seats"][0]["state"] != state:
                pass
    id = boss.create()["id"]
    room = decided(boss, task_id=id)
    assert until(lambda: read(boss, room)["closed"])["by"] == "system"
    done(own_site.command("export", tmp_path / "export"))
    with Site(tmp_path / "other") as other:
        assert "No problems found" in done(other.command("import", tmp_path / "export"))
        (kept,) = other.boss(other.replica()).get("/api/v1/rooms", task_id=id)["rooms"]
    assert (kept["result"]["winner"], kept["minutes"]) == ("For", f"projects/general/boardroom/{room}.md")
