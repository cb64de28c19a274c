"""Cuts notes into passages, and folds words so that case and accents do not matter."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from anyascii import anyascii
from markdown_it import MarkdownIt

from hub.brain.paths import suffix

# As much as fits, ending at a paragraph if it can, else at a line, else at a word.
_PASSAGE = re.compile(r"\S(?:.{0,1199}\Z|.{300,1199}(?=\n\n)|.{300,1199}(?=\n)|.{300,1199}(?=\s)|.{1199})", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A(---\n.{0,4000}?\n)(?=---\n)", re.DOTALL)
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_ODD_LATIN = re.compile("[\u00df-\u024f]")
# Scripts that put no space between words are indexed letter by letter, and searched as phrases.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])")

_blocks = MarkdownIt("commonmark").disable(["inline", "text_join"])


def fold(text: str) -> str:
    if text.isascii():
        return text
    bare = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return _UNSPACED.sub(r" \1 ", _ODD_LATIN.sub(lambda letter: anyascii(letter[0]), bare))


def passages(path: str, text: str) -> Iterator[tuple[str | None, str]]:
    """Each passage's heading and text."""
    text = re.sub(r"\r\n?", "\n", text)
    for heading, section in _sections(text) if suffix(path) == ".md" else [(None, text)]:
        for passage in _PASSAGE.findall(section) or ([""] if heading else []):
            yield heading, passage.rstrip()


def _sections(text: str) -> Iterator[tuple[str | None, str]]:
    # With no blank line before it, the rule that ends front matter would make a heading of it.
    text = _FRONT_MATTER.sub(r"\1\n", text)
    lines, tokens = text.split("\n"), _blocks.parse(text)
    heading, start = None, 0
    for token, title in pairwise(tokens):
        if token.type == "heading_open" and token.map:
            yield heading, "\n".join(lines[start : token.map[0]])
            heading, start = title.content[:200], token.map[1]
    yield heading, "\n".join(lines[start:])
