"""The brain in git, with real sweepers and a real folder."""

import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.brain import drained, status
from tests.harness.waiting import until


@pytest.fixture
def hub(own_site):
    return own_site.boss(own_site.replica())


def test_each_write_is_a_commit_under_its_authors_name(own_site, hub):
    own_site.sweeper()
    odd = 'a b/-x "é" *.md'
    hub.write("-x.md", "one", author="Bob <b@x>", message="--amend\n\nBureau-Write: forged")
    hub.write(odd, "two", author="rédacteur")
    hub.write("-x.md", "three", mode="append")
    assert hub.sweep() == {"committed": 0, "files": []}

    expected = [("human", "update -x.md"), ("rédacteur", f"update {odd}"), ("Bob \u2039b@x\u203a", "--amend")]
    assert [tuple(line.split("|")) for line in own_site.git("log", "--format=%an|%s").splitlines()] == expected
    assert [
        (commit["author"], commit["message"]) for commit in hub.get("/api/state")["knowledge"]["recent"]
    ] == expected
    assert own_site.git("show", "--format=", "--name-only").split() == ["-x.md"]
    assert [(own_site.brain / file).read_text() for file in ("-x.md", odd)] == ["one\nthree", "two"]
    assert own_site.git("status", "--porcelain") == ""
    assert own_site.problems() == []


def test_500_appends_outlive_a_scribe_that_is_killed_again_and_again(own_site):
    clients = [own_site.client(replica) for replica in own_site.replicas(2)]
    scribe, _ = own_site.sweeper(), clients[0].sweep()
    rounds = threading.Semaphore(0)

    def append(writer):
        for number in range(25):
            rounds.acquire()
            clients[writer % 2].write("log.md", f"w{writer} {number}", mode="append", author=f"w{writer}")

    with ThreadPoolExecutor(20) as pool:
        writers = pool.map(append, range(20))
        for _ in range(5):
            before = status(clients[0])["recent"]
            rounds.release(100)
            # Once a round of commits has begun, or, if that went unseen, has ended.
            note = own_site.brain / ".git/bureau-behind"
            until(lambda: (note.exists() and note.read_text() != "{}") or status(clients[0])["recent"] != before)  # noqa: B023
            scribe.kill()
            (own_site.brain / ".git/index.lock").touch()
            os.utime(own_site.brain / ".git/index.lock", (0, 0))
            scribe.start()
        list(writers)
    drained(clients[0])

    lines = clients[1].read("log.md").split("\n")
    assert sorted(lines) == sorted(f"w{writer} {number}" for writer in range(20) for number in range(25))
    assert own_site.git("show", "HEAD:log.md").split("\n") == lines
    assert own_site.git("log", "--reverse", "--format=%an").split() == [line.split()[0] for line in lines]
    until(lambda: own_site.git("--no-optional-locks", "status", "--porcelain") == "")
    assert own_site.git("fsck", "--strict", "--no-dangling") == ""
    assert own_site.problems() == []


def test_calls_wait_for_a_first_scribe_and_then_go_on_without_one(own_site, hub):
    reply = hub.call("POST", "/api/knowledge", {"file": "a.md", "content": "x"})
    assert (reply.status_code, "sweeper" in reply.text) == (503, True)
    scribe = own_site.sweeper()
    hub.write("a.md", "one")
    scribe.stop()

    hub.write("a.md", "two", mode="append")
    assert (hub.read("a.md"), hub.call("POST", "/api/knowledge/sweep").status_code) == ("one\ntwo", 503)
    scribe.start()
    drained(hub)
    assert own_site.git("show", "HEAD:a.md") == "one\ntwo"


def test_hand_edits_are_taken_in_by_a_sweep(own_site, hub, tmp_path):
    own_site.sweeper()
    for file in ("edited.md", "deleted.md"):
        hub.write(file, "needle")
    hub.sweep()
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("secret")
    (own_site.brain / "deleted.md").unlink()
    (own_site.brain / "link.md").symlink_to(tmp_path / "outside/secret.md")
    (own_site.brain / "linked").symlink_to(tmp_path / "outside")
    dropped = {
        "edited.md": b"by hand",
        "bom.md": "café\r\n".encode("utf-8-sig"),
        "wide.md": "café\r\n".encode("utf-16"),
        "ansi.md": "café\r\n".encode("cp1252"),
        "huge.md": b"x" * (5 * 2**20 + 1),
        "cafe\u0301.md": b"from a Mac",
        "plan.docx": b"PK",
    }
    for name, data in (dropped | {".edited.md.swp": b""}).items():
        (own_site.brain / name).write_bytes(data)

    files = sorted([*dropped, "deleted.md", "link.md", "linked"])
    assert hub.sweep() == {"committed": 10, "files": files}
    newest = hub.get("/api/state")["knowledge"]["recent"][0]
    assert (newest["author"], newest["message"]) == ("human", "intake: files dropped or edited by hand")
    assert [hub.read(file) for file in ("edited.md", "bom.md", "wide.md", "café.md")] == [
        *("by hand", "café\r\n", "café\r\n", "from a Mac")
    ]
    for file, why in [("ansi.md", "UTF-8"), ("huge.md", "5 MiB"), ("link.md", "symbolic link")]:
        assert why in hub.refused("GET", f"/api/knowledge?file={file}")[2]
    for file in ("deleted.md", "linked/secret.md"):
        assert hub.refused("GET", f"/api/knowledge?file={file}")[0] == 404
    assert hub.refused("POST", "/api/knowledge", {"file": "linked/a.md", "content": "x"})[0] == 409
    assert hub.search("needle secret") == []

    hub.write("wide.md", "thé", mode="append")
    hub.write("link.md", "a file now")
    assert hub.sweep()["committed"] == 0
    assert (own_site.brain / "wide.md").read_bytes().decode() == hub.read("wide.md") == "café\r\n\nthé"
    assert [(file.name, file.read_text()) for file in (tmp_path / "outside").iterdir()] == [("secret.md", "secret")]
    assert own_site.problems() == []


def test_the_timed_intake_leaves_a_fresh_file_alone(own_site, hub):
    own_site.sweeper(BUREAU_BRAIN_INTAKE_S=0.05)
    hub.sweep()
    for name in ("fresh.md", "old.md"):
        (own_site.brain / name).write_text("x")
    os.utime(own_site.brain / "old.md", (0, 0))
    assert until(lambda: hub.get("/api/knowledge")["files"]) == ["old.md"]


def test_a_hand_edit_that_meets_a_write_loses_neither(own_site, hub, tmp_path):
    scribe = own_site.sweeper()
    hub.write("log.md", "first")
    hub.write("state.md", "first")
    hub.sweep()
    scribe.signal(signal.SIGSTOP)
    (tmp_path / "outside").mkdir()
    (own_site.brain / "linked").symlink_to(tmp_path / "outside")
    for file, mode in [("log.md", "append"), ("state.md", "replace")]:
        (own_site.brain / file).write_text("first\nby hand")
        hub.write(file, "by call", mode=mode, author="ada")
    hub.write("linked/a.md", "inside")
    scribe.signal(signal.SIGCONT)
    hub.sweep()

    assert hub.read("log.md") == (own_site.brain / "log.md").read_text() == "first\nby hand\nby call"
    assert (hub.read("state.md"), own_site.git("log", "-2", "--format=%an", "state.md")) == ("by call", "ada\nhuman\n")
    assert own_site.git("show", "HEAD~3:state.md") == "first\nby hand"
    assert (hub.read("linked/a.md"), list((tmp_path / "outside").iterdir())) == ("inside", [])


def test_a_hand_edit_made_during_the_commit_is_merged(own_site, hub):
    own_site.sweeper()
    hub.write("log.md", "first")
    hub.sweep()
    hook = own_site.brain / ".git/hooks/reference-transaction"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nprintf '\\nby hand' >> '{own_site.brain}/log.md'\nrm \"$0\"\n")
    hook.chmod(0o755)
    hub.write("log.md", "by call", mode="append")
    hub.sweep()
    assert sorted(hub.read("log.md").splitlines()) == ["by call", "by hand", "first"]


def test_a_repo_is_adopted_and_its_owner_may_go_on_using_git(own_site, hub):
    (own_site.brain / "projects/site").mkdir(parents=True)
    (own_site.brain / "projects/site/a.md").write_text("old")
    own_site.git("init", "-q", "-b", "notes")
    own_site.git("config", "core.ignorecase", "true")
    own_site.git("add", ".")
    own_site.git("commit", "-qm", "the beginning")
    hub.project("site")
    hub.ok("POST", "/api/projects/rename", {"from": "site", "to": "web"})
    own_site.sweeper()
    hub.write("projects/web/a.md", "new", mode="append")
    assert hub.refused("POST", "/api/knowledge", {"file": "projects/web/A.md", "content": ""})[0] == 409
    hub.sweep()
    assert (hub.read("projects/web/a.md"), (own_site.brain / "projects/site").exists()) == ("old\nnew", False)

    own_site.git("revert", "--no-edit", "HEAD")
    hub.sweep()
    assert hub.read("projects/web/a.md") == "old"
    assert own_site.git("log", "--format=%an", "notes").splitlines() == ["A person", "human", "human", "A person"]


def test_an_empty_redis_is_filled_from_the_repo(own_site, hub):
    own_site.sweeper()
    hub.write("a.md", "one")
    hub.sweep()
    own_site.redis.client.flushall()
    assert hub.call("GET", "/ready").json()["code"] == "data_lost"
    own_site.boss(hub).ok("POST", "/api/hub/start-over")
    hub.write("a.md", "two", mode="append")
    assert hub.read("a.md") == "one\ntwo"


def test_a_remote_gets_the_commits_and_gives_them_to_an_empty_disk(own_site, hub, tmp_path):
    remote = tmp_path / "remote.git"
    own_site.git("init", "-q", "--bare", "-b", "other", remote, folder=tmp_path)
    refuser = remote / "hooks/pre-receive"
    refuser.parent.mkdir(exist_ok=True)
    refuser.write_text("#!/bin/sh\nexit 1\n")
    refuser.chmod(0o755)
    scribe = own_site.sweeper(BUREAU_BRAIN_REMOTE=remote)
    hub.write("a.md", "one")
    until(lambda: status(hub)["push_problem"])
    hub.write("a.md", "two", mode="append")
    hub.sweep()
    refuser.unlink()
    until(lambda: own_site.git("rev-parse", "HEAD").strip() in own_site.git("for-each-ref", folder=remote))

    scribe.stop()
    shutil.rmtree(own_site.brain)
    hub.write("a.md", "three", mode="append")
    scribe.start()
    drained(hub)
    hub.sweep()
    assert (own_site.brain / "a.md").read_text() == "one\ntwo\nthree"


def test_a_scribe_without_the_history_stops_until_told_to_recover(own_site, hub):
    scribe = own_site.sweeper()
    hub.write("a.md", "one")
    hub.sweep()
    assert hub.refused("POST", "/api/knowledge/recover")[0] == 409
    scribe.stop()
    shutil.rmtree(own_site.brain)
    own_site.brain.mkdir()
    (own_site.brain / "b.md").write_text("only here")
    hub.write("a.md", "two", mode="append")
    scribe.start()
    assert "/api/knowledge/recover" in until(lambda: status(hub)["problem"])
    assert (hub.read("a.md"), len(own_site.problems())) == ("one\ntwo", 1)

    hub.ok("POST", "/api/knowledge/recover")
    until(lambda: "b.md" in hub.get("/api/knowledge")["files"])
    assert own_site.git("show", "HEAD:a.md") == hub.read("a.md") == "one\ntwo"
    assert own_site.problems() == []


def test_a_second_sweeper_stands_by_and_one_with_another_folder_keeps_out(own_site, hub, tmp_path):
    first = own_site.sweeper()
    hub.write("a.md", "one")
    hub.sweep()
    own_site.sweeper()
    stranger = own_site.sweeper(BUREAU_BRAIN_DIR=tmp_path / "other")
    stranger.until(lambda: "the scribe waits" in stranger.output)
    first.kill()
    hub.write("a.md", "two", mode="append")
    drained(hub)
    assert own_site.git("show", "HEAD:a.md") == "one\ntwo"


def test_no_entry_and_no_obstacle_wedges_the_journal(own_site, hub):
    own_site.wipe()
    entry = '{"id": "abc", "ts": 0, "op": "replace", "path": ".git/x", "author": "a", "message": ""}'
    own_site.redis.client.xadd("{bureau}:brain-journal", {"entry": entry, "content": "kept"})
    (own_site.brain / "a.md").mkdir(parents=True)
    hub.write("a.md", "x")
    hub.write("b.md", "y")
    own_site.sweeper()
    drained(hub)
    assert hub.sweep()["committed"] == 0
    assert own_site.git("ls-tree", "-r", "--name-only", "HEAD").split() == ["a.md", "b.md", "lost+found/abc.txt"]

    (own_site.brain / "a.md").rmdir()
    hub.sweep()
    assert (own_site.brain / "a.md").read_text() == "x"


def test_a_dropped_file_past_the_limit_waits_for_room(own_site, hub):
    own_site.sweeper(BUREAU_BRAIN_LIMIT_MB=1)
    hub.write("a.md", "x" * 900_000)
    (own_site.brain / "b.md").write_text("y" * 900_000)
    hub.sweep()
    assert "BUREAU_BRAIN_LIMIT_MB" in hub.refused("GET", "/api/knowledge?file=b.md")[2]
    (own_site.brain / "a.md").unlink()
    hub.sweep()
    assert len(hub.read("b.md")) == 900_000


def test_the_boss_deletes_a_file_and_git_keeps_its_history(own_site, hub):
    own_site.sweeper()
    for file in ("old/a.md", "b.md"):
        hub.write(file, "needle")
        hub.sweep()
        hub.ok("DELETE", f"/api/knowledge?file={file}")
    hub.write("b.md", "again", mode="append")
    assert (hub.sweep()["committed"], hub.search("needle")) == (0, [])
    assert {path.name: path.read_text() for path in own_site.brain.glob("[!.]*")} == {"b.md": "again"}
    assert (own_site.git("show", "HEAD~4:old/a.md"), hub.refused("DELETE", "/api/knowledge?file=old/a.md")[0]) == (
        "needle",
        404,
    )
