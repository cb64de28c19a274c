"""Finds the headings in a piece of markdown, in one pass and without building a tree.

It looks only at the lines that can be a heading or can hide one: code fences and blocks of HTML. It does not track
which list a line is in, so unlike CommonMark it takes a heading that is indented by four spaces for code even there.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.rules_block.html_block import HTML_SEQUENCES

TITLE_LENGTH = 200

_BULLET = r"(?:[-+*]|\d{1,9}[.)])[ \t]"
_MARK = re.compile(
    rf"""^[ ]{{0,3}}(?:
        (?P<underline>=++|-++)[ \t]*+$
      | (?P<rule>[-*_])(?:[ \t]*+(?P=rule)){{2,100}}[ \t]*+$
      | (?P<inside>(?:(?:>[ ]?+|{_BULLET})[ ]{{0,3}}+){{0,10}})(?:
            \#{{1,6}}(?P<title>[ \t].*|$)
          | (?P<fence>`{{3,}}+(?!.*`)|~{{3,}}).*
          | (?P<tag><.*)
        )
    )""",
    re.MULTILINE | re.VERBOSE,
)
# A paragraph starts after a blank line, and after any lines that are indented as code.
_BEFORE_PARAGRAPH = re.compile(r"(?s:.*\n[ \t]*+\n)?\n?(?:(?: {4}| {0,3}\t).*\n)*")
_LIST_OR_QUOTE = re.compile(rf"\A {{0,3}}{_BULLET}|^ {{0,3}}(?:>|(?:[-+*]|1[.)])[ \t])", re.MULTILINE)


class Heading(NamedTuple):
    """`title` is None at the place where the search for headings was given up."""

    title: str | None
    start: int
    end: int


class Scanner:
    """`closer` is a pattern for the end of the code or HTML that is open, which may have begun in an earlier piece."""

    def __init__(self, closer: str | None = None) -> None:
        self.closer = closer

    def headings(self, text: str, most_marks: int) -> Iterator[Heading]:
        """Gives up after so many lines that are, or might be, a heading, a rule, a fence or HTML."""
        # The lines from `plain` up to the next mark are paragraphs, lists and quotes.
        position = plain = self._pass_block(text, 0)
        while mark := _MARK.search(text, position):
            if (most_marks := most_marks - 1) < 0:
                yield Heading(None, mark.start(), mark.start())
                return
            position = mark.end()
            if mark["title"] is not None:
                yield Heading(_without_hashes(mark["title"])[:TITLE_LENGTH], mark.start(), mark.end())
            elif mark["underline"]:
                if _is_underlined(paragraph := _last_paragraph(text[plain : mark.start()]), mark[0]):
                    yield Heading(paragraph.strip()[:TITLE_LENGTH], mark.start() - len(paragraph), mark.end())
                elif not paragraph and not mark[0].lstrip().startswith("---"):
                    # It underlines nothing and is no rule, so it starts a paragraph.
                    plain = mark.start()
                    continue
            elif mark["fence"]:
                self.closer = _fence_closer(mark["fence"], mark["inside"])
            elif mark["tag"]:
                starts_block = mark.start() <= plain + 1 or text.endswith("\n\n", 0, mark.start())
                self.closer = None if mark["inside"] else _html_closer(mark["tag"], starts_block)
                if self.closer is None:
                    continue
                position = mark.start()
            position = plain = self._pass_block(text, position)

    def _pass_block(self, text: str, position: int) -> int:
        if self.closer is None:
            return position
        if (end := re.compile(self.closer, re.MULTILINE).search(text, position)) is None:
            return len(text)
        self.closer = None
        return end.end()


def _without_hashes(title: str) -> str:
    bare = title.rstrip(" \t").rstrip("#")
    return (bare if bare.endswith((" ", "\t")) else title).strip()


def _last_paragraph(lines: str) -> str:
    return _BEFORE_PARAGRAPH.sub("", lines, count=1)


def _is_underlined(paragraph: str, line: str) -> bool:
    """After a list or a quote, or the indented rest of a list item, a line of dashes is only a rule."""
    ends_an_item = paragraph.startswith("  ") and not line.startswith("  ")
    return bool(paragraph.strip()) and not ends_an_item and not _LIST_OR_QUOTE.search(paragraph)


def _fence_closer(fence: str, inside: str) -> str:
    """Code that begins on the first line of a quote or a list item ends with that, at the latest."""
    closing = rf"{fence[0]}{{{len(fence)},}}+[ \t]*+$"
    if not inside:
        return rf"^ {{0,3}}{closing}"
    return rf"^[ \t>]*+{closing}|" + (r"^(?![ \t]*+>|\Z)" if ">" in inside else r"^(?= ?\S)")


def _html_closer(line: str, starts_block: bool) -> str | None:
    for opening, closing, ends_paragraph in HTML_SEQUENCES:
        if (starts_block or ends_paragraph) and opening.match(line):
            return r"^[ \t]*+\n" if closing.pattern == "^$" else rf"(?i:{closing.pattern}).*"
    return None
