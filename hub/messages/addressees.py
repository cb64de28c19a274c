"""Whom a message is for, when the name on it is not spelt as on the roster."""

import difflib
import heapq
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from hub.access.callers import EVERYONE, HUMAN

BOSS_WORDS = ("boss", "the boss")
SUGGESTED = 3
# difflib is slow, so it sees only the names that share the most pairs of letters with the one asked for.
COMPARED = 20


class Addressee(NamedTuple):
    name: str
    warning: str | None = None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removeprefix("@").strip()


def _nearest(plain: str, by_plain: dict[str, list[str]]) -> list[str]:
    pairs = set(pairwise(f" {plain} "))
    likely = heapq.nlargest(COMPARED, by_plain, key=lambda other: len(pairs.intersection(pairwise(f" {other} "))))
    return [name for other in difflib.get_close_matches(plain, likely, SUGGESTED) for name in by_plain[other]]


def special(given: str) -> Addressee | None:
    """The names that mean the same whoever is on the roster."""
    if given == EVERYONE or _plain(given) == HUMAN:
        return Addressee(given if given == EVERYONE else HUMAN)
    if _plain(given) in BOSS_WORDS:
        return Addressee(given, f'stored for "{given}", which is a name like any other; the boss is "{HUMAN}"')
    return None


def among(names: Sequence[str], given: str, *, may_see_names: bool) -> Addressee:
    """Resolve a name that no agent has exactly. If it can mean only one agent, the message goes to that agent."""
    by_plain: dict[str, list[str]] = {}
    for name in names:
        by_plain.setdefault(_plain(name), []).append(name)
    matches = by_plain.get(_plain(given), [])
    if (bare := given.removeprefix("@")) in matches:
        return Addressee(bare)
    if len(matches) == 1:
        return Addressee(matches[0])

    warning = f'stored for "{given}", but no agent on the roster has that name'
    if may_see_names and (nearest := matches or _nearest(_plain(given), by_plain | {HUMAN: [HUMAN]})):
        warning += "; did you mean " + " or ".join(f'"{name}"' for name in nearest[:SUGGESTED]) + "?"
    return Addressee(given, warning)
