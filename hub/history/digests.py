"""What the copier remembers of a mission, so that it can go on from the last line of the log that it has read."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hub.base.times import HOUR

LEASED = ("claimed", "in_progress")

# A row of `tables.figures`, and a column: the hour, the project, the agent and the figure's name.
Figures = Counter[tuple[int, int, str, str]]


@dataclass
class Digest:
    project: int
    # Its status and its holder after the last line that was read, and when it got that status.
    since: int
    status: str = "queued"
    holder: str = ""
    # What it adds to the hub's figures: by `<hour> <figure> <agent>`, the amount. Keeping that lets the sums be
    # corrected when it is deleted, moved or copied afresh.
    amounts: dict[str, int] = field(default_factory=dict)
    # The bytes of each of its lists.
    sizes: dict[str, int] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    # See `indexing`: a hash of its title and brief, its facets, and the row that its notes have come to.
    brief: str = ""
    facets: list[str] = field(default_factory=list)
    last_row: int = 0
    terms_in_last_row: int = 0

    def figures(self) -> Figures:
        figures: Figures = Counter()
        for key, amount in self.amounts.items():
            hour, name, agent = key.split(" ", 2)
            figures[int(hour), self.project, agent, name] = amount
        return figures

    def move(self, ts: int, by: str, facts: dict[str, Any], gate: str) -> None:
        """Count a change of status. A stretch of time counts in the hour in which it ended, for the last holder."""
        before, self.status = self.status, facts["to"]
        if before in LEASED and self.status in LEASED:
            return
        if self.status in LEASED:
            self.holder = by
        is_with_the_boss = before == "blocked" or (before == "review" and gate == "boss")
        stretch = "queued" if before == "queued" else "working" if before in LEASED else is_with_the_boss and "waiting"
        if stretch:
            self._add(ts, f"{stretch}_ms", max(0, ts - self.since))
            self._add(ts, f"{stretch}_count", 1)
        if self.status in ("done", "failed"):
            self._add(ts, self.status, 1)
        if is_sent_back(facts, by, self.holder):
            self._add(ts, "send_backs", 1)
        self.since = ts

    def end_as(self, record: dict[str, Any]) -> None:
        """An imported log does not say when the status changed, so the record's own status and time are counted."""
        if record["status"] == self.status:
            return
        self.status, self.since = record["status"], record.get("moved_at", record["created_at"])
        self.holder = record.get("holder", "")
        if self.status in ("done", "failed"):
            self._add(self.since, self.status, 1)

    def _add(self, ts: int, name: str, amount: int) -> None:
        key = f"{ts // HOUR} {name} {self.holder}"
        self.amounts[key] = self.amounts.get(key, 0) + amount


def is_sent_back(facts: dict[str, Any], by: str, holder: str) -> bool:
    """Lines from before format 3 do not say so, but show it when the mission was in review."""
    return "sent_back" in facts or (facts["from"] == "review" and facts["to"] == "queued" and by != holder)
