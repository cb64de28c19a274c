"""The scribe and a remote on which people commit too."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sweeper.scribe.background import without_credentials
from tests.harness.brain import PERSON, drained, status
from tests.harness.waiting import until

# The real git, except that it kills the sweeper once, before or after the command that the file `fuse` names.
FUSED_GIT = """#!/bin/sh
read when command 2>/dev/null < {fuse} || exec {git} "$@"
case " $* " in *" $command "*) rm {fuse} ;; *) exec {git} "$@" ;; esac
[ "$when" = after ] && {git} "$@"
kill -9 $PPID
"""
# The real git, except that a person's merge comes in the middle of the scribe's next commit.
MEDDLING_GIT = """#!/bin/sh
case " $* " in *" fast-import "*)
  [ -e {brain}/.git/meddled ] ||
    {git} -c user.name=a -c user.email=a@b merge side > {brain}/.git/meddled 2>&1
esac
exec {git} "$@"
"""


class Clone:
    """A person's clone of the remote."""

    def __init__(self, site):
        self.site, self.remote, self.folder = site, site.folder / "remote.git", site.folder / "clone"
        site.git("init", "-q", "--bare", "-b", "main", self.remote, folder=site.folder)
        site.git("init", "-q", "-b", "main", self.folder, folder=site.folder)
        self.git("remote", "add", "origin", self.remote)

    def git(self, *arguments):
        return self.site.git(*arguments, folder=self.folder)

    def pull(self):
        """Once the remote has all that the hub has."""
        until(lambda: self.site.git("rev-parse", "HEAD").strip() in self.git("ls-remote", "origin", "main"))
        self.git("pull", "-q", "--ff-only", "origin", "main")

    def push(self, files, *options):
        for name, text in files.items():
            (self.folder / name).unlink() if text is None else (self.folder / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-qm", "from the clone", *options)
        self.git("push", "-qf", "origin", "main")

    def type(self, command):
        """As a person would. In the brain's folder that is as in the sweeper's container, where git knows nobody."""
        known = {} if "bureau git" in command else PERSON
        settings = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "BUREAU_BRAIN_REMOTE": str(self.remote),
        }
        return subprocess.run(command, shell=True, cwd=self.folder, env=settings | known).returncode


@pytest.fixture
def clone(own_site):
    return Clone(own_site)


@pytest.fixture
def hub(own_site, clone, tmp_path):
    (git := tmp_path / "bin/git").parent.mkdir()
    git.write_text(FUSED_GIT.format(fuse=tmp_path / "fuse", git=shutil.which("git")))
    git.chmod(0o755)
    replica = own_site.start("hub")
    own_site.scribe = own_site.sweeper(BUREAU_BRAIN_REMOTE=clone.remote, PATH=f"{git.parent}:{os.environ['PATH']}")
    hub = own_site.boss(replica.ready())
    until(lambda: status(hub)["scribe"])
    for file in ("log.md", "state.md"):
        hub.write(file, "first")
    in_step(hub, clone)
    yield hub
    assert own_site.problems() == []


def in_step(hub, clone):
    drained(hub)
    hub.sweep()
    clone.pull()
    if status(hub)["push_problem"]:
        hub.sweep()
        until(lambda: not status(hub)["push_problem"])
    files = hub.get("/api/knowledge")["files"]
    for folder in (clone.folder, clone.site.brain):
        assert {path.name: path.read_text() for path in folder.glob("[!.]*")} == {f: hub.read(f) for f in files}
    assert clone.site.git("--no-optional-locks", "status", "--porcelain") == ""


def advice(hub, about):
    """The commands in the scribe's complaint."""
    hub.sweep()
    until(lambda: about in (status(hub)["push_problem"] or ""))
    return re.findall("`(.*?)`", status(hub)["push_problem"])


def test_commits_on_the_remote_reach_the_api_and_neither_side_is_lost(own_site, hub, clone):
    clone.push({"new.md": "needle", "old.md": "x", "state.md": "first\n\nlast"})
    hub.sweep()
    assert (hub.search("needle"), own_site.git("log", "--merges")) == ([("new.md", None)], "")

    clone.push({"log.md": "first\nfrom the clone", "old.md": None, "state.md": "theirs\nfirst\n\nlast"})
    (own_site.brain / "state.md").write_text("first\n\nlast\nby hand")
    hub.write("log.md", "by call", mode="append")
    hub.write("ours.md", "ours")
    in_step(hub, clone)
    assert {file: hub.read(file) for file in hub.get("/api/knowledge")["files"]} == {
        "log.md": "first\nfrom the clone\nby call",
        "new.md": "needle",
        "ours.md": "ours",
        "state.md": "theirs\nfirst\n\nlast\nby hand",
    }
    authors = {change["author"] for change in hub.get("/api/knowledge/history", file="log.md")["changes"]}
    assert "A person" in authors


@pytest.mark.heavy
def test_the_steps_for_a_conflict_work_while_agents_go_on_writing(own_site, hub, clone):
    # The second time, the remote refuses the branch on which the scribe hands over its side.
    for place in (clone.folder, own_site.brain):
        clone.push({"state.md": f"theirs, for {place.name}"})
        (own_site.brain / "state.md").write_text(f"ours, for {place.name}")
        merge, conclude, *_ = advice(hub, "both changed state.md")
        assert hub.read("state.md") == f"ours, for {place.name}"
        assert clone.type(merge) == 1
        assert all(side in (place / "state.md").read_text() for side in ("theirs,", "ours,", "<<<<<<<"))
        hub.write("state.md", "meanwhile", mode="append")
        (place / "state.md").write_text("settled")
        assert clone.type(conclude) == 0
        in_step(hub, clone)
        assert hub.read("state.md") == "settled\nmeanwhile"
        until(lambda: "unmerged" not in clone.git("ls-remote", "origin"))

        (refuser := clone.remote / "hooks/update").parent.mkdir(exist_ok=True)
        refuser.write_text('#!/bin/sh\n[ "$1" = refs/heads/main ]\n')
        refuser.chmod(0o755)


def test_a_disk_that_is_lost_during_a_conflict_gets_the_hubs_side_back(own_site, hub, clone):
    clone.push({"state.md": "theirs"})
    hub.write("state.md", "ours")
    drained(hub)
    advice(hub, "both changed")
    own_site.scribe.stop()
    shutil.rmtree(own_site.brain)
    hub.write("state.md", "more", mode="append")
    own_site.scribe.start()
    drained(hub)
    assert own_site.git("show", "HEAD:state.md") == "ours\nmore"


def test_history_that_was_rewritten_on_either_side_waits_for_a_choice(own_site, hub, clone):
    hub.write("secret.md", "oops")
    in_step(hub, clone)
    secret = own_site.git("rev-parse", "HEAD:secret.md").strip()
    clone.push({"secret.md": None, "clean.md": "x"}, "--amend")
    hub.write("newer.md", "kept")
    follow, *_ = advice(hub, "the remote's history was rewritten")
    assert "secret.md" not in own_site.git("log", "--all", "--name-only", folder=clone.remote)
    assert clone.type(follow) == 0
    in_step(hub, clone)
    assert hub.get("/api/knowledge")["files"] == ["clean.md", "log.md", "newer.md", "state.md"]

    clone.git("push", "-qf", "origin", "HEAD~1:main")
    _, keep_all, _ = advice(hub, "the remote's history was rewritten")
    assert clone.type(keep_all) == 0
    in_step(hub, clone)

    own_site.git("reset", "-q", "--hard", "HEAD~1")
    replace, _ = advice(hub, "rewritten in the brain's folder")
    assert clone.type(replace) == 0
    clone.git("reset", "-q", "--hard", "HEAD~1")
    in_step(hub, clone)
    assert hub.get("/api/knowledge")["files"] == ["clean.md", "log.md", "state.md"]

    own_site.scribe.stop()
    own_site.git("reflog", "expire", "--expire=now", "--all")
    own_site.git("gc", "-q", "--prune=now")
    assert secret not in own_site.git("cat-file", "--batch-all-objects", "--batch-check")
    own_site.scribe.start()
    hub.write("after.md", "the purge")
    in_step(hub, clone)


def test_a_rebase_that_conflicts_is_finished_as_the_advice_says(own_site, hub, clone):
    hub.write("log.md", "a secret", mode="append")
    in_step(hub, clone)
    clone.push({"log.md": "first\nscrubbed"}, "--amend")
    hub.write("log.md", "later", mode="append")
    rebase, _, go_on = advice(hub, "the remote's history was rewritten")
    assert clone.type(rebase) == 1
    (own_site.brain / "log.md").write_text("first\nscrubbed\nlater")
    assert clone.type(go_on) == 0
    in_step(hub, clone)
    assert "a secret" not in clone.git("log", "-p")


def test_a_plain_merge_that_meets_the_scribes_lock_reverts_nothing(own_site, hub, clone, tmp_path):
    own_site.git("branch", "side", own_site.git("commit-tree", "-m", "side", "-p", "HEAD~1", "HEAD^{tree}").strip())
    (tmp_path / "bin/git").write_text(MEDDLING_GIT.format(git=shutil.which("git"), brain=own_site.brain))
    hub.write("during.md", "kept")
    in_step(hub, clone)
    assert "Unable to write index" in (own_site.brain / ".git/meddled").read_text()
    assert (hub.read("during.md"), (own_site.brain / ".git/MERGE_HEAD").exists()) == ("kept", False)


def test_a_remote_with_another_history_is_joined_only_by_a_person(own_site, clone):
    own_site.git("init", "-q", "-b", "main", own_site.brain, folder=own_site.folder)
    own_site.git("commit", "-q", "--allow-empty", "-m", "ours")
    clone.push({"theirs.md": "theirs"})
    replica = own_site.start("hub")
    own_site.sweeper(BUREAU_BRAIN_REMOTE=clone.remote, BUREAU_BRAIN_INTAKE_S=0.5)
    hub = own_site.boss(replica.ready())
    hub.write("ours.md", "ours")
    join, _ = advice(hub, "no commit in common")
    assert len(clone.git("ls-remote", "--heads", "origin").splitlines()) == 1
    assert clone.type(join) == 0
    in_step(hub, clone)
    clone.push({"later.md": "with no sweep"})
    until(lambda: hub.get("/api/knowledge")["files"] == ["later.md", "ours.md", "theirs.md"])


def test_a_path_that_git_would_refuse_is_not_written(own_site, hub, clone):
    def tree(row):
        return subprocess.check_output(["git", "mktree"], input=row, cwd=clone.folder, text=True).strip()

    inner = tree(f"100644 blob {clone.git('rev-parse', 'HEAD:log.md').strip()}\tstray.md")
    for name in ("..", ".git"):
        commit = clone.git("commit-tree", "-p", "HEAD", "-m", "odd", tree(f"040000 tree {inner}\t{name}")).strip()
        clone.git("push", "-qf", "origin", f"{commit}:refs/heads/main")
        advice(hub, f"{name}/stray.md")
    assert (list(own_site.folder.rglob("stray.md")), hub.read("log.md")) == ([], "first")


@pytest.mark.heavy
def test_a_scribe_that_is_killed_during_a_merge_loses_nothing(own_site, hub, clone, tmp_path):
    lines = ["first"]
    for point in ("after fast-import", "before update-index", "after update-ref -m"):
        own_site.scribe.stop()
        lines.append(f"theirs, {point}")
        clone.push({"log.md": "\n".join(lines), f"{point}.md": point})
        if "update-ref" not in point:
            own_site.git("commit", "-q", "--allow-empty", "-m", "so that the merge is no fast-forward")
        (tmp_path / "fuse").write_text(f"{point}\n")
        own_site.scribe.start()
        assert own_site.scribe.wait() == -9
        lines.append(f"ours, {point}")
        hub.write("log.md", lines[-1], mode="append")
        own_site.scribe.start()
        in_step(hub, clone)
        assert (hub.read("log.md").split("\n"), hub.read(f"{point}.md")) == (lines, point)
    assert "intake" not in own_site.git("log", "--format=%s")


def test_a_remote_that_cannot_be_reached_at_first_start_is_named_as_the_cause(own_site):
    replica = own_site.start("hub")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://ada:hunter2@127.0.0.1:{silent.getsockname()[1]}/brain.git"
        own_site.sweeper(BUREAU_BRAIN_REMOTE=url, no_proxy="127.0.0.1")
        hub = own_site.boss(replica.ready())
        code, _, said = hub.refused("GET", "/api/knowledge")
        assert (code, "BUREAU_BRAIN_REMOTE" in said) == (503, True)
    until(lambda: "git ls-remote failed" in status(hub)["problem"])
    assert "unset it" in status(hub)["problem"]
    assert "hunter2" not in said + status(hub)["problem"] + own_site.output


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("https://ada:hun/ter@host/b.git", "unable to access 'https://ada:hun/ter@host/b.git/': bad port"),
        ("https://ada:hun@ter@host/b.git", "Could not resolve host: ter@host"),
        ("https://hunter@host/b.git", "could not read Password for 'https://hunter@host'"),
        ("ssh://ada:hun%20ter@host/b.git", "ada:hun ter@host: Permission denied"),
        ("https://host/b.git?token=hunter", "repository 'https://host/b.git?token=hunter/' not found"),
    ],
)
def test_no_piece_of_a_password_is_repeated(url, said):
    assert re.findall("hun|ter|host", without_credentials(said, url)) == re.findall("host", said)
