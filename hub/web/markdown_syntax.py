"""The markdown that the hub reads: CommonMark with tables, bare URLs, [[wiki]] links and front matter, and no HTML."""

import re
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import validateLink
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=[^\n]*:|#[^\n]*\n[\w-]+:)(.{0,8000}?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_WIKI = re.compile(r"(!?)\[\[([^\[\]|\n]{1,500})(?:\|([^\[\]\n]{1,500}))?\]\](?!\()")


# Near its own limit on nesting, the parser silently drops text.
DEEPEST = 50


class TooLarge(Exception):
    """The text is shown as it was typed instead."""


class Budget:
    """How many tokens and parsing steps some texts may take together.

    A few hundred bytes can stand for a table of 65,000 cells, or make the parser go back over them a hundred times.
    """

    def __init__(self, characters: int) -> None:
        self._left = min(120_000, 500 + 3 * characters)

    def spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise TooLarge


class _Tokens(list[Token]):
    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def append(self, token: Token) -> None:
        self._budget.spend()
        if token.level > DEEPEST:
            raise TooLarge
        super().append(token)


class _Inline(ParserInline):
    def skipToken(self, state: StateInline) -> None:
        # From each bracket that is never closed, the parser looks ahead to the end of the paragraph.
        state.env["budget"].spend()
        super().skipToken(state)


def _count_step(state: StateInline, _silent: bool) -> bool:
    state.env["budget"].spend()
    return False


def _front_matter(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    found = _FRONT_MATTER.match(state.src) if line == 0 and state.level == 0 else None
    if found:
        state.push("front_matter", "pre", 0).content = found[1]
        state.line = found[1].count("\n") + 2
    return bool(found)


def _wiki(state: StateInline, silent: bool) -> bool:
    # The parser calls this with `silent` while it looks for the end of a link's text, which cannot hold another link.
    found = None if silent or state.linkLevel else _WIKI.match(state.src, state.pos, state.posMax)
    if not found or not found[2].strip():
        return False
    target, label = found[2].strip(), (found[3] or found[2]).strip()
    if found[1]:
        image = state.push("image", "img", 0)
        image.attrs, image.content = {"src": quote(target)}, label
    else:
        state.push("link_open", "a", 1).meta = {"wiki": target}
        state.push("text", "", 0).content = label
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


class Parser(MarkdownIt):
    def __init__(self) -> None:
        # A link definition leaves a token behind, so that it can be shown.
        super().__init__("js-default", {"breaks": True, "linkify": True, "inline_definitions": True})
        self.inline = _Inline()
        # Guessing at addresses with no scheme would take STATE.md for a site in Moldova.
        assert self.linkify
        self.linkify.set({"fuzzy_link": False, "fuzzy_email": False}).add("//", None)
        self.block.ruler.before("table", "front_matter", _front_matter)
        self.inline.ruler.before("link", "wiki", _wiki)
        self.inline.ruler.before("text", "count_step", _count_step)

    def parse_within(self, text: str, budget: Budget) -> list[Token]:
        state = StateCore(text, self, {"budget": budget})
        state.tokens = _Tokens(budget)
        self.core.process(state)
        return list(state.tokens)

    def validateLink(self, url: str) -> bool:
        return validateLink(url) and not url.strip().lower().startswith("data:")
