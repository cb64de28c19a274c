"""`bureau prune`."""

from collections import Counter

import click

from hub.access.callers import BOSS
from hub.base.services import Services
from hub.cli.connect import with_services
from hub.cli.terminal import printable
from hub.pruning.models import Pruned, Pruning
from hub.pruning.store import EXAMPLES, Pruner


@click.command()
@click.option("--older-than", "days", metavar="DAYS", default="30", show_default=True, help="Closed for so long.")
@click.option("--project", help="Only in this project.")
@click.option("--status", "statuses", multiple=True, help="Only done, failed or discarded ones.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def prune(days: str, project: str | None, statuses: tuple[str, ...], yes: bool) -> None:
    """Delete closed missions for good. It first shows what would go, and asks."""
    which = {"project": project, "status": list(statuses) or None}
    preview = Pruning.parse(which | {"older_than_days": days, "dry_run": True})
    found = with_services(lambda services: to_the_end(services, preview))
    total = sum(found["counts"].values())
    for example in found["examples"]:
        click.echo(f"  {example['id']:<9} {example['status']:<9}  {printable(example['title'])}")
    if total > EXAMPLES:
        click.echo(f"  and {total - EXAMPLES:,} more")
    click.echo(f"{_in_words(found)} closed before {found['closed_before']}.")
    if found["kept"]:
        click.echo(
            f"Another {found['kept']:,} will stay, since open missions or boardrooms need them, or they are damaged."
        )
    if not total:
        return
    if not yes:
        click.confirm("Delete them for good?", abort=True)
    # Use the preview's cut-off time, so that only what it covered is deleted.
    deletion = Pruning.parse(which | {"closed_before": found["closed_before"]})
    click.echo(f"{_in_words(with_services(lambda services: to_the_end(services, deletion)))} deleted.")


async def to_the_end(services: Services, asked: Pruning) -> Pruned:
    whole = await services.get(Pruner).prune(BOSS, asked)
    while cursor := whole["next_cursor"]:
        rest = asked.model_copy(update={"cursor": cursor, "closed_before": whole["closed_before"]})
        part = await services.get(Pruner).prune(BOSS, rest)
        whole["counts"] = Counter(whole["counts"]) + Counter(part["counts"])
        whole["examples"] = [*whole["examples"], *part["examples"]][:EXAMPLES]
        whole["kept"] += part["kept"]
        whole["next_cursor"] = part["next_cursor"]
    return whole


def _in_words(pruned: Pruned) -> str:
    parts = ", ".join(f"{count:,} {status}" for status, count in pruned["counts"].items() if count)
    return f"{sum(pruned['counts'].values()):,} mission(s) ({parts})" if parts else "No missions"
