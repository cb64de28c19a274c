"""The `bureau` command."""

import asyncio
import sys

import click

from hub.cli.connect import connected
from hub.cli.up import start_everything
from hub.doctor.check import examine
from hub.errors import CannotStart, Refusal
from hub.settings import Settings


@click.group()
@click.version_option(package_name="bureau")
def bureau() -> None:
    """A hub where a fleet of AI agents gets its work. Settings come from the environment."""


@bureau.command()
def up() -> None:
    """Start a whole hub on this machine, until Ctrl-C."""
    start_everything(Settings.load())


@bureau.command()
def doctor() -> None:
    """Check that everything stored is whole, and that the indexes agree with the records."""

    async def report() -> int:
        found = 0
        async with connected(Settings.load()) as stores:
            async for problem in examine(stores.database):
                click.echo(problem)
                found += 1
        return found

    found = asyncio.run(report())
    click.echo(f"{found} problem(s) found." if found else "No problems found.")
    sys.exit(1 if found else 0)


def main() -> None:
    try:
        bureau()
    except (CannotStart, Refusal) as error:
        sys.exit(f"bureau: {error}")
