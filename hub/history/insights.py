"""Sums the hourly figures over a period."""

import time
from functools import partial
from typing import Any, cast

from sqlalchemy import ColumnElement, Connection, func, select

from hub.access.callers import Caller
from hub.base.errors import Invalid
from hub.base.times import DAY, HOUR, MINUTE, iso
from hub.history.models import InsightsFilter, Report, Step
from hub.history.names import project_ids
from hub.missions.listing import Listing
from hub.sql.standing import Standing
from hub.sql.tables import FIGURES, figures
from hub.storage.database import Database

USUAL_DAYS = 30
MOST_STEPS = 1000
MOST_NAMES = 1000
HOURS_IN: dict[Step, int] = {"hour": 1, "day": 24, "week": 7 * 24}
# 1970 began on a Thursday.
MONDAY = 4 * 24

Sums = dict[Any, dict[str, int]]


def _sums(connection: Connection, conditions: list[ColumnElement[bool]], by: str) -> Sums:
    sums = [func.sum(figures.c[name]) for name in FIGURES]
    query = select(figures.c[by], *sums).where(*conditions).group_by(figures.c[by])
    if by != "hour":
        busy = func.sum(figures.c.queued_count + figures.c.working_count + figures.c.done + figures.c.failed)
        query = query.order_by(busy.desc(), figures.c[by]).limit(MOST_NAMES)
    rows = connection.execute(query)
    return {key: dict(zip(FIGURES, map(int, amounts), strict=True)) for key, *amounts in rows if any(amounts)}


def _added(some: list[dict[str, int]]) -> dict[str, int]:
    return {name: sum(each[name] for each in some) for name in FIGURES}


class Insights:
    def __init__(self, database: Database, standing: Standing, listing: Listing) -> None:
        self._database = database
        self._standing = standing
        self._listing = listing

    async def report(self, caller: Caller, filter: InsightsFilter) -> Report:
        # Figures are kept by the hour of UTC. Where a day begins within such an hour, all of that hour counts for it.
        ahead, skew = -(-filter.utc_offset // 60), -filter.utc_offset % 60 * MINUTE
        times, now = filter.times(), time.time_ns() // 10**6
        until = times.get("until") or max(now + skew, times.get("since", 0) + 1)
        hours = range(max(0, times.get("since", until - USUAL_DAYS * DAY) // HOUR), -((skew - until) // HOUR))
        step = filter.step or ("hour" if len(hours) <= 3 * 24 else "day" if len(hours) <= 183 * 24 else "week")
        length = HOURS_IN[step]
        starts = range(hours.start - (hours.start + ahead - MONDAY) % length, hours.stop, length)
        if len(starts) > MOST_STEPS:
            raise Invalid(
                "since", f"the period has more than {MOST_STEPS:,} {step}s; shorten it, or give a longer step"
            )

        expected, projects = await self._listing.scope(caller, filter.project)
        conditions = [figures.c.hour >= hours.start, figures.c.hour < hours.stop]
        conditions += [] if projects is None else [figures.c.project.in_(projects)]
        conditions += [figures.c.agent == filter.agent] if filter.agent else []

        def read(connection: Connection) -> list[Sums]:
            return list(map(partial(_sums, connection, conditions), ("hour", "project", "agent")))

        by_hour, by_project, by_agent = await self._standing.read(expected, read, [{}, {}, {}])
        by_step: dict[int, list[dict[str, int]]] = {start: [] for start in starts}
        for hour, amounts in by_hour.items():
            by_step[hour - (hour - starts.start) % length].append(amounts)
        # A deleted project and a later one can have the same id.
        names, by_id = await project_ids(self._database, by_project), dict[str, list[dict[str, int]]]()
        for key, amounts in by_project.items():
            by_id.setdefault(names.get(key, "unknown"), []).append(amounts)
        report = {
            "since": iso(hours.start * HOUR + skew),
            "until": iso(hours.stop * HOUR + skew),
            "step": step,
            "total": _added(list(by_hour.values())),
            "by_time": [{"ts": iso(start * HOUR + skew), **_added(some)} for start, some in by_step.items()],
            "by_project": [{"project": id, **_added(some)} for id, some in by_id.items()],
            "by_agent": [{"agent": agent or None, **amounts} for agent, amounts in by_agent.items()],
        }
        return cast(Report, report)
