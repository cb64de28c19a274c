"""Turns users' markdown into safe HTML, and decides where its links and images lead.

Two rules protect whoever reads a review. An image comes only from the brain, so reading calls no stranger's server. And
what markdown usually hides is shown: link definitions, titles, an image's description, front matter, the words
after a code fence and a table's surplus cells.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote, urlencode

from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markupsafe import Markup

from hub.brain.links import LAYOUT, is_elsewhere, linked_path
from hub.brain.paths import IMAGE_TYPES, MEDIA_TYPES, suffix
from hub.web.markdown_syntax import Budget, Parser, TooLarge

NOTE_ANCHOR = "note-"
# A short link reference can repeat a long address. If a text's addresses add up to more than this, it is shown
# unrendered.
ALLOWANCE, ALLOWANCE_PER_CHARACTER = 5000, 20

_parser = Parser()


class Document:
    """A parsed text. `note` is its path if it is in the brain, from which its relative links start."""

    def __init__(self, text: str, note: str | None = None, budget: Budget | None = None) -> None:
        self._text = re.sub(r"\r\n?", "\n", text)
        self._note = note
        # A page may show many texts, and has ids of its own.
        self._anchor = NOTE_ANCHOR if note else f"text-{zlib.crc32(text.encode(errors='replace')):x}-"
        self._allowance = ALLOWANCE + ALLOWANCE_PER_CHARACTER * len(text)
        self._tokens: list[Token] | None
        # The paths in the brain of the images that it names.
        self.images: set[str] = set()
        try:
            self._tokens = _parser.parse_within(self._text, budget or Budget(len(text)))
            self._resolve(self._tokens)
        except TooLarge:
            self._tokens, self.images = None, set()

    def html(self, sources: Mapping[str, str]) -> Markup:
        """`sources` has the address of each image that this reader may see. Any other is named and not shown."""
        if self._tokens is None:
            return Markup('<p class="text">{}</p>').format(self._text)
        for token in self._tokens:
            token.children = token.children and list(_with_images(token.children, sources))
        html = _parser.renderer.render(self._tokens, _parser.options, {})
        # A block that scrolls sideways must be reachable by keyboard. Users' own angle brackets are escaped by now.
        return Markup(re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', html))

    def _resolve(self, tokens: list[Token]) -> None:
        lines = self._text.split("\n")
        headings: Counter[str] = Counter()
        rows: list[str] = []
        for at, token in enumerate(tokens):
            if token.type == "front_matter":
                tokens[at] = _markup('<pre class="front-matter" tabindex="0">{}</pre>\n', token.content)
            elif token.type == "definition" and token.map:
                tokens[at] = _markup('<p class="definition text">{}</p>\n', "\n".join(lines[slice(*token.map)]))
            elif token.type == "fence" and token.info.strip():
                code = '<p class="definition text">{}</p><pre><code>{}</code></pre>\n'
                tokens[at] = _markup(code, token.info.strip(), token.content)
            elif token.type == "tr_open" and token.map:
                rows.append(lines[token.map[0]])
            elif token.type == "table_close":
                # The table has dropped the cells that its heading has no column for.
                cut = "\n".join(row for row in rows if _cells(row) > _cells(rows[0]))
                tokens[at] = _markup('</table><p class="definition text">{}</p>\n' if cut else "</table>\n", cut)
                rows.clear()
            elif token.type == "heading_open":
                slug = _slug("".join(child.content for child in tokens[at + 1].children or ()))
                token.attrs["id"] = self._anchor + slug + (f"-{headings[slug]}" if headings[slug] else "")
                headings[slug] += 1
            elif style := token.attrs.pop("style", None):
                # The pages' policy allows no inline style.
                token.attrs["class"] = str(style).replace("text-align:", "align-")
            elif token.children:
                token.children = list(self._inline(token.children))

    def _inline(self, tokens: list[Token]) -> Iterator[Token]:
        title = ""
        for at, token in enumerate(tokens):
            self._spend(token.attrs.values())
            yield token
            if token.type == "link_open":
                following = tokens[at + 1 : at + 3]
                if any(each.type == "link_close" for each in following) and not following[0].content.strip():
                    yield _markup("{}", unquote(str(token.attrs.get("href", ""))))
                title = str(token.attrs.get("title", ""))
                wiki = token.meta.get("wiki")
                token.attrs = {"href": self._wiki_address(wiki)} if wiki else {**self._link(str(token.attrs["href"]))}
                self._spend(token.attrs.values())
            elif token.type == "link_close" and title:
                yield _markup(' <span class="muted">({})</span>', title)
            elif token.type == "image":
                path = linked_path(str(token.attrs["src"]), self._note)
                if path and suffix(path) in IMAGE_TYPES:
                    token.meta["path"] = path
                    self.images.add(path)
                    self._spend([path])

    def _spend(self, values: Iterable[object]) -> None:
        self._allowance -= sum(len(str(value)) for value in values)
        if self._allowance < 0:
            raise TooLarge

    def _link(self, url: str) -> dict[str, str]:
        if is_elsewhere(url):
            return {"href": url, "target": "_blank", "rel": "noopener noreferrer"}
        target, _, heading = url.partition("#")
        if not target:
            return {"href": f"#{self._anchor}{_slug(unquote(heading))}"}
        path = linked_path(url, self._note)
        if path and suffix(path) in MEDIA_TYPES:
            return {"href": _brain_page(unquote(heading), file=path)}
        if url.startswith("/") and not url[1:].startswith(LAYOUT):
            return {"href": url}  # A page of the hub, such as a mission's.
        return {"href": _brain_page(unquote(heading), name=unquote(target), near=self._note)}

    def _wiki_address(self, target: str) -> str:
        """The name is looked up when the link is followed, so the link works as soon as such a note exists."""
        name, _, heading = target.partition("#")
        return _brain_page(heading, name=name.strip(), near=self._note) if name else f"#{self._anchor}{_slug(heading)}"


def on_a_link_page(text: str, mission: Mapping[str, Any] | None = None, address: str = "") -> Markup:
    """For a reader with no session, who sees only the images that the mission's artifacts cite."""
    images = (artifact["image"] for artifact in (mission["artifacts"] if mission else ()) if "image" in artifact)
    cited = (image["file"] for image in images if image["version"])
    return Document(text).html({path: f"{address}/img?{urlencode({'file': path})}" for path in cited})


def _with_images(tokens: list[Token], sources: Mapping[str, str]) -> Iterator[Token]:
    links = 0
    for token in tokens:
        links += {"link_open": 1, "link_close": -1}.get(token.type, 0)
        yield _image(token, sources, is_in_a_link=links > 0) if token.type == "image" else token


def _image(token: Token, sources: Mapping[str, str], *, is_in_a_link: bool) -> Token:
    url, path = str(token.attrs["src"]), token.meta.get("path", "")
    words = " ".join(filter(None, (token.content, str(token.attrs.get("title", "")))))
    if path in sources:
        # The caption is the description, so a screen reader is not told it twice.
        figure = '<span class="figure"><img src="{}" alt="{}"><span>{}</span></span>'
        return _markup(figure, sources[path], "" if words else path, words)
    place: str = path or unquote(url)
    if not is_in_a_link and (path or is_elsewhere(url)):
        link = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
        place = link.format(_brain_page("", file=path) if path else url, path or url)
    return _markup('<span class="unshown">Image not shown: {} {}</span>', words, place)


def _markup(template: str, *values: str) -> Token:
    """HTML of our own, in which the values are escaped."""
    return Token("html_inline", "", 0, content=str(Markup(template).format(*values)))


def _cells(row: str) -> int:
    return len(escapedSplit(row.strip("> \t").strip("|")))


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def _brain_page(heading: str, **query: str | None) -> str:
    address = "/brain?" + urlencode({name: value for name, value in query.items() if value})
    return f"{address}#{NOTE_ANCHOR}{_slug(heading)}" if heading else address
