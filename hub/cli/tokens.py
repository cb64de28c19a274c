"""`bureau token`."""

import click
import orjson

from hub.access.callers import Caller
from hub.access.models import ROLES, NewToken
from hub.access.store import mcp_token_of
from hub.cli.connect import with_stores
from hub.listening import address
from hub.settings import Settings

BOSS = Caller("boss")


def _show(value: object) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))


@click.group()
def token() -> None:
    """Give each agent a token of its own."""


@token.command()
@click.argument("agent")
@click.option("--project", "projects", multiple=True, required=True, help="One that it may see, or '*' for all.")
@click.option("--role", "roles", multiple=True, type=click.Choice(ROLES))
def create(agent: str, projects: tuple[str, ...], roles: tuple[str, ...]) -> None:
    """Mint a token for AGENT. Its secret is shown only now."""
    new, settings = NewToken.parse({"agent": agent, "projects": ",".join(projects), "roles": roles}), Settings.load()
    minted, secret = with_stores(lambda stores: stores.keys.mint(BOSS, new))
    mcp_url = f"{settings.public_url or address(settings)}/mcp/{mcp_token_of(secret)}"
    _show({"id": minted["id"], "token": secret, "mcp_url": mcp_url, **minted})


@token.command("list")
def list_() -> None:
    """List the tokens."""
    _show({"tokens": with_stores(lambda stores: stores.keys.all())})


@token.command()
@click.argument("id")
def revoke(id: str) -> None:
    """Revoke the token with this ID."""
    with_stores(lambda stores: stores.keys.revoke(BOSS, id))
    _show({"deleted": True})
