"""Where links and images lead, and what a reader is shown."""

import html
import re

import pytest

from tests.test_brain import attach
from tests.test_capability_pages import link

NOTE = "projects/site/docs/a.md"


def rendered(client, text, file=None):
    return client.ok("POST", "/api/markdown", {"texts": [text], "file": file})["html"][0]


def attributes(name, page):
    return [html.unescape(value).replace("%2F", "/") for value in re.findall(f' {name}="([^"]*)"', page)]


def visible(page):
    return html.unescape(re.sub("<[^>]*>", "", page))


def test_every_kind_of_link(agents):
    near = f"&near={NOTE}"
    for text, expected in {
        "[x](b.md)": ["/brain?file=projects/site/docs/b.md"],
        "[x](../my%20b.md#Set-up)": ["/brain?file=projects/site/my+b.md#note-set-up"],
        "[x](/top.md) [x](recipes/b.md)": ["/brain?file=top.md", "/brain?file=recipes/b.md"],
        "[x](/api/knowledge?file=top.md)": ["/brain?file=top.md"],
        "[x](#Café) [[#Set up]]": ["#note-café", "#note-set-up"],
        "[x](/missions/t-1)": ["/missions/t-1"],
        "[x][r]\n\n[r]: b.md": ["/brain?file=projects/site/docs/b.md"],
        "[[My note#Set up|x]] [x](b)": [f"/brain?name=My+note{near}#note-set-up", f"/brain?name=b{near}"],
        "See https://example.com/a_(b).": ["https://example.com/a_(b)"],
        "[see [[b]]](https://example.com)": ["https://example.com"],
        "STATE.md `[[b]]` `https://example.com` [x](javascript:alert(1)) [[ ]]": [],
    }.items():
        assert attributes("href", rendered(agents, text, NOTE)) == expected, text
    assert attributes("id", rendered(agents, "# Set *up*\n## Set up", NOTE)) == ["note-set-up", "note-set-up-1"]
    brief = rendered(agents, "# Main\n[x](#main)")
    assert attributes("href", brief) == [f"#{id}" for id in attributes("id", brief)] != ["#main"]


def test_nothing_is_hidden_and_front_matter_is_no_heading(agents):
    attach(agents, "a.png")
    text = (
        '---\ntitle: <one>\n---\n[x][r] [y](b.md "two") ![three](a.png "four") ![five](b.png)\n\n'
        "[r]: b.md\n[r]: six\n[//]: # (seven\neight)\n\n> [q]: nine\n\n- [l]: ten"
    )
    page = rendered(agents, text.replace("\n", "\r\n"))
    for word in ("<one>", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"):
        assert word in visible(page)
    assert "<h2" not in page
    assert "<h2" in rendered(agents, "---\nA heading\n---")


def test_a_reference_cannot_multiply_a_long_address(agents):
    text = "[a] " * 2000 + "\n\n[a]: https://example.com/" + "x" * 50_000
    assert visible(rendered(agents, text)) == text


def test_images_come_only_from_the_brain_and_from_inside_the_wall(boss, minted):
    for id in ("ours", "theirs"):
        boss.project(id)
    ours, theirs = (attach(boss, f"projects/{id}/a.png")["version"] for id in ("ours", "theirs"))
    text = (
        "![](a.png) ![[../theirs/a.png]] ![](gone.png) ![](https://example.com/a.png) ![](//example.com/a.png) "
        "![](data:image/png;base64,AAAA) ![](/api/tasks) ![](../../../a.png)"
    )
    sources = [
        f"/api/knowledge?file=projects/{id}/a.png&raw=1&version={version}"
        for id, version in (("ours", ours), ("theirs", theirs))
    ]
    assert attributes("src", rendered(boss, text, "projects/ours/a.md")) == sources
    assert attributes("src", rendered(minted("ada", "ours"), text, "projects/ours/a.md")) == sources[:1]

    boss.ok("POST", "/api/projects/rename", {"from": "ours", "to": "new"})
    assert "file=projects/new/a.png" in attributes("src", rendered(boss, "![](projects/ours/a.png)"))[0]


def test_a_link_page_shows_only_the_images_that_artifacts_cite(agents, boss, visitor):
    for file in ("cited.png", "private.png"):
        attach(agents, file)
    text = "![](/cited.png) ![](private.png)"
    id = agents.working(body=text)
    task = boss.patch(id, status="review", artifact="cited.png", items=[{"title": "One", "body": text}])
    for address in (link(task, "approve"), f"/m/{task['view_token']}"):
        page = visitor.call("GET", address).text
        assert attributes("src", page) == ["/static/icon.svg", *[f"{address}/img?file=cited.png"] * 3]
        assert visitor.call("GET", f"{address}/img?file=private.png").status_code == 404


def test_a_wiki_name_means_the_nearest_note_that_the_caller_sees(boss, minted):
    boss.project("ours")
    for file in ("knowledge/Style-Guide.md", "projects/ours/docs/style_guide.md", "projects/x/style guide.md", "a.md"):
        boss.write(file, "x")
    walled = minted("ada", "ours")
    for client, name, near, expected in [
        (boss, "style guide", "projects/ours/STATE.md", "projects/ours/docs/style_guide.md"),
        (boss, "style guide", "projects/third/STATE.md", "knowledge/Style-Guide.md"),
        (boss, "x/Style guide.md", "a.md", "projects/x/style guide.md"),
        (boss, "../a", "recipes/b.md", "a.md"),
        (boss, "guide", "a.md", None),
        (walled, "a", "a.md", None),
    ]:
        assert client.get("/api/knowledge/named", name=name, near=near)["file"] == expected


@pytest.mark.parametrize(
    "text",
    [
        "|a|\n|-|\n|ok|HIDDEN|",
        "```sh HIDDEN\nls\n```",
        "[](https://example.com/HIDDEN)",
        ">" * 200 + " HIDDEN",
    ],
)
def test_no_syntax_drops_words(agents, text):
    assert "HIDDEN" in re.sub("<[^>]*>", "", agents.ok("POST", "/api/markdown", {"texts": [text]})["html"][0])


@pytest.mark.parametrize(
    "text", [("|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "a\n" * 260 + "\n") * 8, "![" * 15_000]
)
def test_a_text_that_would_take_too_much_work_is_shown_as_typed(agents, text):
    assert agents.ok("POST", "/api/markdown", {"texts": [text]})["html"] == [f'<p class="text">{text}</p>']


def test_a_long_ordinary_note_is_rendered(agents):
    note = (
        "## A heading\n\nSome *words*, with `code` and [a link](b.md), as a note has them.\n\n- one\n- two\n\n" * 2500
    )
    assert agents.ok("POST", "/api/markdown", {"texts": [note]})["html"][0].count("<h2") == 2500
