"""`bureau git`."""

import os
import subprocess

import click

from hub.access.callers import HUMAN
from hub.base.errors import CannotStart
from hub.base.settings import Settings
from hub.brain.turn import take_turn

PATIENCE_S = 120
# The sweeper's container has no git identity, and git makes no commit without one.
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", HUMAN), ("EMAIL", f"{HUMAN}@bureau.local"))
}


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED)
def git(arguments: tuple[str, ...]) -> None:
    """Run a git command in the brain's folder, while the scribe stands back."""
    folder = Settings.load().brain_folder
    if not (folder / ".git").exists():
        raise CannotStart(f"BUREAU_BRAIN_DIR: {folder} holds no brain; run this where the sweeper runs")
    store = subprocess.check_output(["git", "rev-parse", "--git-dir"], cwd=folder, text=True).strip()
    with take_turn(folder / store, PATIENCE_S) as has_turn:
        if not has_turn:
            raise CannotStart("the scribe, or another `bureau git`, is still at work in the brain's folder; try again")
        raise click.exceptions.Exit(subprocess.call(["git", *arguments], cwd=folder, env=IDENTITY | dict(os.environ)))
