"""Notes whose shape makes them as costly to index as their size allows."""

from contextlib import suppress
from pathlib import Path

COSTLY = {
    "list items": "- a\n",
    "headings": "# a\n",
    "underlined headings": "a\n=\n",
    "nested lists": "- " * 40 + "a\n",
    "nested quotes": ">" * 40 + "a\n",
    "code fences": "```\n",
    "HTML": "<p>\n\n",
    "blank lines": "\n",
    "one line of words": "a ",
    "one word": "a",
    "one line of markers": "> - ",
    "an unspaced script": "日本語の文章",
    "ligatures": "\ufdfa",
    "stacked accents": "\u0301\u0316",
}


def repeated(unit, size):
    """A note of at most `size` bytes that ends with the word needle."""
    return unit * ((size - 10) // len(unit.encode())) + "\n\nneedle"


def peak_megabytes(process):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def index_bytes(process):
    """The size of a replica's index, which is a file that SQLite has opened and unlinked."""
    sizes = []
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            sizes += [facts.st_size] if (facts := descriptor.stat()).st_nlink == 0 else []
    return sum(sizes)
