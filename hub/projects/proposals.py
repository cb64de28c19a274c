"""Reads the project that a mission proposes. Values are given as written: creating the project is what checks them."""

import re
from collections.abc import Iterator
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

# As in `statuses.is_proposal`, which keeps these missions from builders.
PREFIX = "propose project:"
# A list of missions parses every proposal in it, so only this much of each is read.
CHARACTERS_READ = 16_000

FIELDS = {"id": "id", "slug": "id", "entity": "entity", "repo": "repo", "repository": "repo", "capacity": "capacity"}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
MARKS = "*_`\"'\u201c\u201d\u2018\u2019<>"

_NAME = (
    rf"[{MARKS}]{{0,4}}(?:(?:proposed|suggested|project|git)[ _-]){{0,2}}"
    rf"(?P<name>{'|'.join(FIELDS)})(?:[ _-](?:url|slug|id))?"
    rf"[{MARKS}]{{0,4}}(?: \([^()]{{0,30}}\)[{MARKS}]{{0,4}})?"
)
NAME = re.compile(rf"{_NAME}:?[{MARKS}]{{0,4}}", re.IGNORECASE | re.ASCII)
# Emphasis may close after the colon, as in `**id:** blog`.
KEY = re.compile(
    rf"(?<![^ ,;|({{]){_NAME} ?(?:[:=]|[-\u2013\u2014](?= ))(?:[*_`]{{1,3}}(?= |$))?", re.IGNORECASE | re.ASCII
)
BULLET = re.compile(r"^(?:[>#•+ -]|\*(?= )|\d{1,3}[.)]|\[[ xX]\])*")
RULE = re.compile(r"[|: -]+")

QUOTED = re.compile(rf"(?!_)[{MARKS}]+([^*`\"'\u201d\u2019>]*)")
REMARK = re.compile(r"[,;|(){}]|\.(?: |$)| (?:[-\u2013\u2014#·•/]|//|and)(?: |$)|<br")
ADDRESS = re.compile(r"(?:https?://|ssh://|git@)[^ <>()\[\]`*\"'|,;]+")
NOTHING = re.compile(r"(?:none|null|nil|nothing|n/a|no|not|tbd|unknown|empty)(?: .*)?|\W*", re.IGNORECASE)


class Proposal(TypedDict):
    label: str
    """The name of the proposed project, from the mission's title."""
    id: NotRequired[str]
    """The id that the brief proposes. It is checked only when the project is created."""
    entity: NotRequired[str]
    """The client or company that the brief names."""
    repo: NotRequired[str]
    """The clone URL that the brief gives."""
    capacity: NotRequired[int]
    """The capacity that the brief asks for."""


def proposed(title: str, body: str) -> Proposal | None:
    """None if the title is no proposal. If the brief gives a field twice, the first counts."""
    if title[: len(PREFIX)].lower() != PREFIX:
        return None
    found: dict[str, Any] = {}
    lines = [" ".join(line.split()) for line in body[:CHARACTERS_READ].splitlines()]
    for name, text in _pairs(lines):
        if (field := FIELDS[name.lower()]) not in found:
            found[field] = _value(field, text.strip())
    label = title[len(PREFIX) :].strip() or found.get("id") or ""
    return cast(Proposal, {"label": label} | {field: value for field, value in found.items() if value is not None})


def _pairs(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each field's name, with the text that starts with its value."""
    for at, whole in enumerate(lines):
        line, below = BULLET.sub("", whole), lines[at + 1 : at + 3]
        if name := NAME.fullmatch(line):
            # A heading, with its value as the only word of the next line.
            word = BULLET.sub("", below[0]) if below else ""
            if word and not (" " in word or KEY.match(word) or word.endswith(":")):
                yield name["name"], word
        elif "|" in line and not KEY.search(line):
            yield from _in_table(_cells(line), below)
        else:
            yield from _in_line(line)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.removeprefix("|").removesuffix("|").split("|")]


def _in_table(cells: list[str], below: list[str]) -> Iterator[tuple[str, str]]:
    names = [NAME.fullmatch(cell) for cell in cells]
    is_heading = len(below) == 2 and RULE.fullmatch(below[0])
    if is_heading and any(names):
        values = _cells(below[1])
        # A table of names and values may start without a heading, in which case the next row starts with a name too.
        if not NAME.fullmatch(values[0]):
            yield from ((name["name"], value) for name, value in zip(names, values, strict=False) if name)
            return
    if names[0] and len(cells) > 1:
        yield names[0]["name"], cells[1]


def _in_line(line: str) -> Iterator[tuple[str, str]]:
    keys = list(KEY.finditer(line))
    # A single field in the middle of a sentence, as in "see mission id: t-4", is about something else.
    if len(keys) == 1 and line[: keys[0].start()].rstrip()[-1:] not in ",;.:|({":
        return
    for at, key in enumerate(keys, 1):
        yield key["name"], line[key.end() : keys[at].start() if at < len(keys) else None]


def _value(field: str, text: str) -> str | int | None:
    quoted = QUOTED.match(text)
    value = (quoted[1] if quoted else REMARK.split(text, maxsplit=1)[0]).strip(f" .{MARKS}")
    if NOTHING.fullmatch(value):
        return None
    if field == "capacity":
        return _number(text.lstrip(MARKS).lower())
    address = ADDRESS.search(text) if field == "repo" else None
    return address[0].rstrip("._") if address else value


def _number(text: str) -> int | None:
    if digits := re.match(r"([0-9]{1,3},[0-9]{3}|[0-9]{1,9})(?![0-9])", text):
        return int(digits[1].replace(",", ""))
    word = re.split(r"\W", text, maxsplit=1)[0]
    return NUMBERS.index(word) + 1 if word in NUMBERS else None
