"""Reads missions from the history database, in the same shapes and limits as the scripts give them from Redis."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Connection, func, select

from hub.missions.models import ATTACHMENTS
from hub.sql.tables import documents, entries, missions

# As in log.lua, records.lua and whole.lua.
TAIL = {"lines": 100, "bytes": 256 * 1024}
VIEW_BYTES = 256 * 1024
BATCH, BATCH_BYTES = 500, 256 * 1024

# The lists of a mission up to this size are read whole, in one query with those of the others.
SMALL_BYTES = 64 * 1024
LOAN_BYTES = 512 * 1024


class Copy(NamedTuple):
    """A mission's rows, apart from its lists."""

    number: int
    stamp: int
    status: str
    view_token: str
    log_total: int
    size: int
    record: bytes
    images: bytes | None
    held: bytes

    def lent(self) -> dict[str, Any]:
        """What a script is given of it: see lending.lua."""
        lent = {"stamp": self.stamp, "view_token": self.view_token, "record": self.record.decode()}
        return lent | ({"images": self.images.decode()} if self.images else {})

    def total(self, name: str) -> int:
        return self.log_total if name == "log" else int(orjson.loads(self.record).get(f"{name}_total", 0))


def find(connection: Connection, which: ColumnElement[bool]) -> list[Copy]:
    first = (missions.c[name] for name in ("number", "batch", "status", "view_token", "log_total", "size"))
    rest = (documents.c[name] for name in ("record", "images", "held"))
    query = select(*first, *rest).join(documents, documents.c.number == missions.c.number).where(which)
    return [Copy(*row) for row in connection.execute(query)]


def leading(connection: Connection, numbers: list[int], *, with_lists: bool) -> list[int]:
    """As many of these missions, from the first on, as may be in memory at once."""
    records = func.length(documents.c.record) + func.coalesce(func.length(documents.c.images), 0)
    table, size = (missions, missions.c.size) if with_lists else (documents, records)
    sizes = dict(connection.execute(select(table.c.number, size).where(table.c.number.in_(numbers))).all())
    total = 0
    for count, number in enumerate(numbers, 1):
        if (total := total + sizes.get(number, 0)) > LOAN_BYTES:
            return numbers[:count]
    return numbers


class Reader:
    """The lists of some missions."""

    def __init__(self, connection: Connection, copies: Iterable[Copy] = ()) -> None:
        self._connection = connection
        self._small: dict[int, dict[str, list[Any]]] = {each.number: {} for each in copies if each.size <= SMALL_BYTES}
        if self._small:
            query = select(entries.c.number, entries.c.list, entries.c.content).order_by(*entries.primary_key)
            for number, name, content in connection.execute(query.where(entries.c.number.in_(self._small))):
                self._small[number].setdefault(name, []).extend(orjson.loads(content))

    def each(self, number: int, name: str, start: int, stop: int, *, backwards: bool = False) -> Iterator[Any]:
        """The entries from `start` up to `stop`, which are read only as they are asked for."""
        if number in self._small:
            yield from self._small[number].get(name, [])[start:stop][:: -1 if backwards else 1]
            return
        of_the_list = (entries.c.number == number) & (entries.c.list == name)
        while start < stop:
            # First the pieces' sizes, since a hundred of them may be a few lines or many megabytes.
            places = select(entries.c.start, entries.c.stop, func.length(entries.c.content)).where(of_the_list)
            places = places.where(entries.c.stop > start, entries.c.start < stop)
            order = entries.c.stop.desc() if backwards else entries.c.stop
            stops, size = [], 0
            for _, end, length in self._connection.execute(places.order_by(order).limit(BATCH)).all():
                stops.append(end)
                if (size := size + length) > BATCH_BYTES:
                    break
            if not stops:
                return
            wanted = of_the_list & entries.c.stop.between(min(stops), max(stops))
            pieces = self._connection.execute(select(entries.c.start, entries.c.content).where(wanted).order_by(order))
            for first, content in pieces.all():
                some = orjson.loads(content)[max(0, start - first) : stop - first]
                yield from reversed(some) if backwards else some
                start, stop = (start, stop - len(some)) if backwards else (start + len(some), stop)

    def batch(self, number: int, name: str, start: int, stop: int) -> list[Any]:
        return _within(self.each(number, name, start, min(stop, start + BATCH)), BATCH_BYTES)

    def body(self, number: int) -> str:
        return str(next(self.each(number, "body", 0, 1)))

    def texts(self, copy: Copy) -> dict[str, str]:
        """Its brief, and its result if it has one."""
        names = ("body", "result") if "has_result" in orjson.loads(copy.record) else ("body",)
        return {name: text for name in names for text in self.each(copy.number, name, 0, 1)}

    def rest_of_view(self, copy: Copy, tail: dict[str, int] = TAIL) -> dict[str, Any]:
        """What `missions.view` in records.lua leaves out for an archived mission."""
        number, total, record = copy.number, copy.log_total, orjson.loads(copy.record)
        last_first = self.each(number, "log", max(0, total - tail["lines"]), total, backwards=True)
        view: dict[str, Any] = {**self.texts(copy), "log_total": total, "log": _within(last_first, tail["bytes"])[::-1]}
        for kind in ATTACHMENTS:
            if f"{kind}_total" in record and record[f"{kind}_bytes"] <= VIEW_BYTES:
                view[kind] = list(self.each(number, kind, 0, record[f"{kind}_total"]))
        for name in {"ask", "answer", "boss_note"} & record.keys():
            view[name] = next(self.each(number, "log", record[name] - 1, record[name]))
        return view


def _within(some: Iterator[Any], room: int) -> list[Any]:
    """As many as fit in so many bytes, and at least one."""
    taken: list[Any] = []
    for entry in some:
        if (room := room - len(orjson.dumps(entry))) < 0 and taken:
            break
        taken.append(entry)
    return taken
