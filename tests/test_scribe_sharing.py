"""The scribe and a person who runs git in the brain's folder."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from sweeper.scribe import processes
from tests.harness.brain import PERSON, drained, status
from tests.harness.processes import bureau_command
from tests.harness.waiting import until

DAY = 24 * 3600


@pytest.fixture
def hub(own_site):
    replica = own_site.start("hub")
    own_site.scribe = own_site.sweeper(BUREAU_BRAIN_JOURNAL_MB=0.1)
    hub = own_site.boss(replica.ready())
    for file in ("mine.md", "log.md"):
        hub.write(file, "first")
    hub.sweep()
    return hub


@contextmanager
def committing(site, *options, is_hidden=False):
    """A `git commit` that waits in its editor until it is given a line, which becomes the message."""
    editor = """echo open; read line && echo "$line" >"""
    program = site.folder / ("elsewhere" if is_hidden else "git")
    # Under another name the scribe cannot find the process, as it cannot find one in another container.
    program.unlink(missing_ok=True)
    program.symlink_to(shutil.which("git"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    environment = os.environ | PERSON | {"GIT_EDITOR": editor}
    with subprocess.Popen([program, "commit", *options], cwd=site.brain, env=environment, **pipes) as git:
        assert git.stdout.readline() == "open\n"
        yield git


def finish(git, message):
    git.communicate(f"{message}\n")
    return git.returncode


def age(site, *names, seconds):
    for name in names:
        os.utime(site.brain / ".git" / name, (time.time() - seconds,) * 2)


def stage(site, file, text):
    (site.brain / file).write_text(text)
    site.git("add", file)


def test_a_commit_that_waits_in_an_editor_succeeds_and_the_writes_follow_it(own_site, hub):
    # With -a git holds the index's lock while the editor is open. Without, it holds nothing.
    for number, (options, is_hidden) in enumerate([(["-a"], False), ([], False), (["-a"], True), ([], True)]):
        stage(own_site, "mine.md", f"by hand {number}")
        with committing(own_site, *options, is_hidden=is_hidden) as git:
            if options:
                age(own_site, "index.lock", seconds=600 if is_hidden else DAY)
            hub.write("log.md", f"by call {number}", mode="append", author="ada")
            until(lambda: status(hub)["problem"] or not status(hub)["pending"])
            said, read = status(hub)["problem"], hub.read("log.md")
            assert finish(git, f"mine {number}") == 0
        assert (".git/" if is_hidden else f"process {git.pid}") in said
        assert hub.sweep()["committed"] == 0
        assert own_site.git("log", "-2", "--format=%an: %s") == f"ada: update log.md\nA person: mine {number}\n"
        assert (own_site.git("show", "HEAD:log.md"), hub.read("mine.md")) == (read, f"by hand {number}")
        assert own_site.git("status", "--porcelain") == ""
        until(lambda: not status(hub)["problem"])


def test_a_git_that_was_killed_or_gave_up_does_not_stop_the_scribe(own_site, hub):
    for options in (["-a"], []):
        stage(own_site, "mine.md", "by hand")
        with committing(own_site, *options) as git:
            hub.write("log.md", "more", mode="append")
            until(lambda: status(hub)["problem"])
            git.kill() if options else finish(git, "")
        drained(hub)
        until(lambda: not status(hub)["problem"])

    # As after a power loss: the scribe never saw the git that left these.
    own_site.scribe.stop()
    with committing(own_site, "-a") as git:
        git.kill()
    for name in ("HEAD.lock", "refs/heads/main.lock"):
        (own_site.brain / ".git" / name).touch()
    age(own_site, "index.lock", "COMMIT_EDITMSG", "HEAD.lock", "refs/heads/main.lock", seconds=DAY)
    hub.write("log.md", "last", mode="append")
    own_site.scribe.start()
    drained(hub)
    hub.sweep()
    assert (own_site.git("show", "HEAD:log.md"), hub.read("mine.md")) == ("first\nmore\nmore\nlast", "by hand")
    assert list(own_site.brain.glob(".git/**/*.lock")) == []


def test_a_forgotten_editor_does_not_fill_the_journal_and_its_commit_reverts_nothing(own_site, hub):
    (own_site.brain / "mine.md").write_text("by hand")
    with committing(own_site, "-a") as git:
        hub.write("log.md", "x" * 60_000)
        drained(hub)
        assert (own_site.brain / ".git/index.lock").exists()
        assert finish(git, "too late") != 0
    until(lambda: own_site.git("--no-optional-locks", "status", "--porcelain") == " M mine.md\n")
    until(lambda: not (own_site.brain / ".git/index.lock").exists())
    own_site.git("commit", "-qaF", ".git/COMMIT_EDITMSG")
    assert own_site.git("show", "--format=%s", "--name-only").split() == ["too", "late", "mine.md"]


def test_what_is_staged_stays_staged_or_is_committed_before_a_write_to_it(own_site, hub):
    for file in ("mine.md", "log.md"):
        stage(own_site, file, "staged")
        (own_site.brain / file).write_text("staged\nnot staged")
    hub.write("log.md", "by call", mode="append")
    drained(hub)
    own_site.git("commit", "-qm", "mine")

    assert own_site.git("show", "--format=", "--name-only").split() == ["mine.md"]
    assert own_site.git("show", "HEAD:mine.md") == "staged"
    versions = [own_site.git("show", f"HEAD~{back}:log.md") for back in (3, 2, 0)]
    assert versions == ["staged", "staged\nnot staged", "staged\nnot staged\nby call"]


def test_the_timed_intake_leaves_a_staged_file_for_its_owner_to_commit(own_site, hub):
    own_site.scribe.stop()
    stage(own_site, "mine.md", "staged")
    (own_site.brain / "dropped.md").write_text("x")
    for name in ("mine.md", "dropped.md"):
        os.utime(own_site.brain / name, (0, 0))
    own_site.scribe.start()
    until(lambda: "dropped.md" in hub.get("/api/knowledge")["files"])
    assert own_site.git("status", "--porcelain") == "M  mine.md\n"
    assert hub.sweep()["files"] == ["mine.md"]


@pytest.mark.skipif(not shutil.which("lsof"), reason="needs lsof, which macOS has")
def test_a_git_is_found_where_there_is_no_proc(own_site, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "PROC", tmp_path / "none")
    own_site.git("init", "-q", own_site.brain, folder=tmp_path)
    with committing(own_site, "--allow-empty") as git:
        assert processes.git_at_work(own_site.brain) == f"`git commit` (process {git.pid})"
        assert processes.git_at_work(tmp_path) is None
    assert processes.git_at_work(own_site.brain) is None


def test_bureau_git_says_so_where_there_is_no_brain(tmp_path):
    run = bureau_command("git", "status", cwd=tmp_path)
    assert (run.returncode, "holds no brain" in run.stderr, list(tmp_path.iterdir())) == (1, True, [])
