from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from hub.brain.passages import PIECE_BYTES, Place, pieces
from tests.harness.processes import ROOT

NOTE = """---
title: Front matter
---
Opening words.

# Rounding

Invoices round half to even.

```sh
# not a heading
```

Currencies
----------
Yen has no minor unit.
"""


TRICKY = [
    "#\n#x\n####### x\n# a #\n# b#\n## ##\n   # c\n    # code\n\t# code",
    "> # quoted\n- # listed\n1. > # both\n>     # code",
    "two\nlines\n===\n\n- item\n---\n\n> quote\n---\n\n***\nafter a rule\n--\n\n    code\n---",
    "- item\n\n  the rest of it\n---\n\n=====\nover and under\n=====\n# a\nb\n-",
    "1. Run:\n   ```sh\n   # comment\n   ```\n# a\n````\n```\n# no\n````\n# b\n``` `\n# c\n~~~\n```\n# no",
    "- ```\n  # no\n# a\n> ```\n> # no\n# b\n> ~~~\n> ~~~\n> # c",
    "<!--\n\n# no\n-->\n# a\n<details>\n# no\n\n# b\n<PRE>\n\n# no\n</pre>\n<b>c</b>\n---\n\n<img>\n# no",
]


def passages(path, text):
    return [passage for piece in pieces(path, text.encode(), Place()) for passage in piece.passages]


def test_headings_are_those_of_commonmark():
    for text in (*TRICKY, *(path.read_text() for path in ROOT.glob("docs/*.md"))):
        tokens = MarkdownIt("commonmark").parse(text)
        titles = [title.content for token, title in pairwise(tokens) if token.type == "heading_open"]
        found = [heading for heading, _ in passages("a.md", text)]
        assert list(dict.fromkeys(filter(None, found))) == list(dict.fromkeys(filter(None, titles))), text


def test_a_heading_and_a_code_fence_last_from_one_piece_to_the_next():
    text = "# Log\n```\n" + "# a comment\n" * (PIECE_BYTES // 5) + "```\n# After\nDone."
    *within, last = passages("a.md", text)
    assert ({heading for heading, _ in within}, last) == ({"Log"}, ("After", "Done."))


def test_a_note_is_cut_at_its_headings():
    assert [(heading, text.splitlines()[-1]) for heading, text in passages("a.md", NOTE.replace("\n", "\r\n"))] == [
        (None, "Opening words."),
        ("Rounding", "```"),
        ("Currencies", "Yen has no minor unit."),
    ]


@pytest.mark.parametrize("text", ["word ", "x", "a line\n", "one two\n\n", "円"])
def test_a_long_section_is_cut_short_and_loses_nothing(text):
    text *= PIECE_BYTES + 7
    cut = [passage for _, passage in passages("a.txt", text)]
    assert max(map(len, cut)) <= 1200
    assert "".join("".join(cut).split()) == "".join(text.split())


def test_the_best_passage_comes_first_on_any_replica(agents, shared):
    agents.write("a.md", NOTE)
    agents.write("b.md", "# Misc\nA long note about many things, of which rounding is only one among several.")
    agents.write("c.txt", "Nothing to see.")
    assert shared.search("invoice rounding") == [("a.md", "Rounding"), ("b.md", "Misc")]
    assert shared.search("rounding", k=1) == [("a.md", "Rounding")]
    assert agents.get("/api/knowledge/search", q="yen")["results"][0]["text"] == "Yen has no minor unit."

    agents.write("a.md", "Gone.")
    agents.write("c.txt", "Invoices are late.", mode="append")
    assert shared.search("invoice") == [("c.txt", None)]


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Café", "CAFE"),
        ("cafe", "cafe\u0301"),
        ("Straße Øst", "strasse"),
        ("Øst", "ost"),
        ("Проект", "проект"),
        ("Αθήνα", "ΑΘΗΝΑ"),
        ("これは日本語の文章です", "日本語"),
        ("see t-58", 't-58 AND ( " NEAR* ^ : \x00'),
    ],
)
def test_case_accents_and_syntax_do_not_matter(agents, written, asked):
    agents.write("a.md", written)
    agents.write("b.md", "unrelated 本日")
    assert agents.search(asked) == [("a.md", None)]


def test_a_project_sees_the_global_files_its_entity_and_itself(boss):
    boss.project("site", entity="acme")
    seen = ["a.md", "entities/acme/a.md", "knowledge/a.md", "projects/site/a.md"]
    for file in (*seen, "projects/site2/a.md", "entities/acme2/a.md"):
        boss.write(file, "needle")
    assert sorted(file for file, _ in boss.search("needle", project="site")) == seen
    assert boss.refused("GET", "/api/knowledge/search?q=needle&project=typo")[:2] == (400, "unknown_project")

    boss.ok("POST", "/api/projects/rename", {"from": "site", "to": "web"})
    found = [file for file, _ in boss.search("needle")]
    assert ("projects/web/a.md" in found, "projects/site/a.md" in found) == (True, False)
