"""The full-text index: FTS5 in SQLite, and a `tsvector` under a GIN index in PostgreSQL.

Each row is a set of tokens. A token is a letter that says where it is from, followed by a term (see base/words.py), or
by a value that lists filter on. So a search with filters is answered from the index alone, and no engine's own idea of
a word comes into it.

A mission has one row, and more only if its brief or its notes have more distinct terms than fit in that.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, FromClause, Text, bindparam, cast, column, func, select, table
from sqlalchemy.dialects.postgresql import TSQUERY, TSVECTOR, insert

from hub.sql.engines import is_sqlite
from hub.sql.tables import Number

# A row's id is its mission's number times PIECES, plus its position among that mission's rows.
words = table("bureau_words", column("rowid", Number), column("words"))
PIECES = 4096
# From the brief, and as many from the notes. PostgreSQL's limit for a row is 1 MB.
TERMS_IN_A_ROW = 10_000

TITLE, BRIEF, NOTES = "t", "b", "n"
# Stands in the further rows for the values of all filters, which only the first row has.
FURTHER = "x"
FACETS = {"project": "p", "status": "s", "assignee": "a", "created_by": "c", "parent": "g", "rarity": "r", "label": "l"}

# How many missions PostgreSQL reads through, newest first, before it turns to its index.
SKIMMED = 5000


@lru_cache(maxsize=1024)
def facet(name: str, value: object) -> str:
    return FACETS[name] + hashlib.blake2b(str(value).encode(), digest_size=5).hexdigest()


class Query(NamedTuple):
    """A row must have one token from each group in `wanted`, and must not do the same for `unless`."""

    wanted: list[list[str]]
    unless: list[list[str]]

    def condition(self, connection: Connection, rows: FromClause = words) -> ColumnElement[Any]:
        # A token has only letters, digits and marks, so it needs no escaping.
        quote, both, either, but_not = (
            ('"', " AND ", " OR ", " NOT ") if is_sqlite(connection) else ("'", "&", "|", "&!")
        )

        def joined(groups: list[list[str]]) -> str:
            alternatives = (either.join(quote + token + quote for token in group) for group in groups)
            return "(" + both.join(f"({each})" for each in alternatives) + ")"

        query = joined(self.wanted) + (but_not + joined(self.unless) if self.unless else "")
        if is_sqlite(connection):
            return column("bureau_words").op("MATCH", is_comparison=True)(query)
        return rows.c.words.op("@@", is_comparison=True)(cast(cast(query, Text), TSQUERY))


def newest(
    connection: Connection, query: Query, numbers: range, count: int, also: Callable[[Any], list[ColumnElement[bool]]]
) -> tuple[list[int], int]:
    """The ids of up to `count` rows that match, newest first, and the number below which others may be, or 0.

    `also` gives further conditions on a row's id.
    """

    def among(rows: FromClause, numbers: range, *conditions: ColumnElement[bool]) -> list[int]:
        within = rows.c.rowid >= numbers.start * PIECES, rows.c.rowid < numbers.stop * PIECES
        matching = select(rows.c.rowid).where(*within, *conditions, *also(rows.c.rowid))
        return list(connection.scalars(matching.order_by(rows.c.rowid.desc()).limit(count)))

    if is_sqlite(connection):
        ids = among(words, numbers, query.condition(connection))
        return ids, ids[-1] // PIECES if len(ids) == count else 0

    # PostgreSQL's index has no order, so it suits only words that are rare, while reading rows in order suits only
    # those that are common. Its planner often takes one for the other, so the newest rows are skimmed to find out.
    top = connection.scalar(select(func.max(words.c.rowid)).where(words.c.rowid < numbers.stop * PIECES)) or 0
    window = range(max(numbers.start, top // PIECES - SKIMMED), top // PIECES + 1)
    in_order = words.select().where(words.c.rowid.between(window.start * PIECES, top)).order_by(words.c.rowid.desc())
    skimmed = in_order.offset(0).subquery()
    ids = among(skimmed, window, query.condition(connection, skimmed))
    is_common = len(ids) > SKIMMED / 400
    if len(ids) < count and not is_common and window.start > numbers.start:
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        indexed = select(words.c.rowid).where(query.condition(connection)).cte().prefix_with("MATERIALIZED")
        ids, window = among(indexed, numbers), numbers
    return ids, ids[-1] // PIECES if len(ids) == count else window.start


def read(connection: Connection, ids: Iterable[int]) -> dict[int, set[str]]:
    rows = connection.execute(words.select().where(words.c.rowid.in_(list(ids))))
    return {id: set(tokens.replace("'", "").split()) for id, tokens in rows}


def remove(connection: Connection, ranges: list[tuple[int, int]]) -> None:
    """Both ends of a range of ids are included."""
    if ranges:
        statement = words.delete().where(words.c.rowid.between(bindparam("low"), bindparam("high")))
        connection.execute(statement, [{"low": low, "high": high} for low, high in ranges])


def put(connection: Connection, rows: Mapping[int, Iterable[str]]) -> None:
    if not rows:
        return
    tokens = bindparam("tokens", type_=Text)
    if is_sqlite(connection):
        statement = words.insert().prefix_with("OR REPLACE").values(words=tokens)
    else:
        new = insert(words).values(words=cast(tokens, TSVECTOR))
        statement = new.on_conflict_do_update(index_elements=["rowid"], set_={"words": new.excluded.words})
    connection.execute(statement, [{"rowid": id, "tokens": " ".join(rows[id])} for id in sorted(rows)])
