"""Keeps a mission's rows in the full-text index up to date, at the cost of what has changed. See sql/words.py."""

import hashlib
from typing import Any

from hub.base.words import terms_of_text
from hub.history.digests import Digest
from hub.missions.models import CLOSED
from hub.missions.search import rarities, status_facet
from hub.missions.views import says_something
from hub.sql.words import BRIEF, FURTHER, NOTES, PIECES, TERMS_IN_A_ROW, TITLE, facet

# The first row has the title, the facets, and the first terms of the brief and of the notes. The rest of the brief is
# in the rows before this one, and the rest of the notes from here on.
FIRST_ROW_OF_NOTES = 64


def is_left_for_later(record: dict[str, Any]) -> bool:
    return "undecided" in record and record["status"] in ("done", "failed")


def _facets(record: dict[str, Any]) -> list[str]:
    names = ("project", "created_by", "parent", *(["assignee"] if record["status"] in CLOSED else []))
    facets = [status_facet(record["status"]), *(facet(name, record[name]) for name in names if name in record)]
    facets += (facet("label", label) for label in record.get("labels", ()))
    return facets + rarities(record["gate"], is_left_for_later(record))


class Indexing:
    """`rows` has the tokens of the rows that are stored already, by id: the mission's first and last."""

    def __init__(self, number: int, digest: Digest, rows: dict[int, set[str]]) -> None:
        self._first, self._digest, self._rows = number * PIECES, digest, rows
        self.changed: dict[int, set[str]] = {}
        # Ranges of ids whose rows are to go, before those that changed are written.
        self.dropped: list[tuple[int, int]] = []

    def set_record(self, record: dict[str, Any], body: str | None) -> None:
        """`body` is None if neither it nor the title has changed."""
        if (facets := _facets(record)) != self._digest.facets:
            self._change(0).difference_update(self._digest.facets)
            self._change(0).update(facets)
            self._digest.facets = facets
        if body is None:
            return
        brief = hashlib.blake2b(f"{record['title']}\0{body}".encode(), digest_size=12).hexdigest()
        if brief == self._digest.brief:
            return
        first = self._change(0)
        if self._digest.brief:
            first -= {token for token in first if token.startswith((TITLE, BRIEF))}
            self.dropped.append((self._first + 1, self._first + FIRST_ROW_OF_NOTES - 1))
        self._digest.brief, tokens = brief, [BRIEF + term for term in terms_of_text(body)]
        first.update([TITLE + term for term in terms_of_text(record["title"])])
        first.update(tokens[:TERMS_IN_A_ROW])
        for row, start in enumerate(range(TERMS_IN_A_ROW, len(tokens), TERMS_IN_A_ROW), 1):
            self.changed[self._first + row] = {FURTHER, *tokens[start : start + TERMS_IN_A_ROW]}

    def add_notes(self, notes: list[str]) -> None:
        digest, first, last = self._digest, self._row(0), self._row(self._digest.last_row)
        tokens = (NOTES + term for term in terms_of_text("\n".join(filter(says_something, notes))))
        new = [token for token in tokens if token not in first and token not in last]
        while new:
            if fitting := new[: TERMS_IN_A_ROW - digest.terms_in_last_row]:
                self._change(digest.last_row).update(fitting)
                digest.terms_in_last_row += len(fitting)
                new = new[len(fitting) :]
            elif digest.last_row == PIECES - 1:
                return
            else:
                if digest.last_row:
                    del self._rows[self._first + digest.last_row]
                digest.last_row, digest.terms_in_last_row = max(digest.last_row + 1, FIRST_ROW_OF_NOTES), 0
                self._change(digest.last_row).add(FURTHER)

    def _row(self, position: int) -> set[str]:
        return self._rows.setdefault(self._first + position, set())

    def _change(self, position: int) -> set[str]:
        return self.changed.setdefault(self._first + position, self._row(position))
