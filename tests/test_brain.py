"""The brain as callers see it. No scribe runs here."""

import base64
import json

import pytest
from playwright.sync_api import expect

from hub.base.settings import Settings
from hub.brain.journal import ACKNOWLEDGE, Journal
from hub.storage.database import Database

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SVG = "<svg xmlns='http://www.w3.org/2000/svg'><title>calm</title><script>document.title = 'run'</script></svg>"


def attach(client, file, data=PNG):
    return client.write(file, base64.encodebytes(data).decode(), encoding="Base64")


def refused_write(client, file="a.md", content="x", **fields):
    return client.refused("POST", "/api/knowledge", {"file": file, "content": content, **fields})


def test_replace_append_read_and_list(agents, shared):
    with agents.watch() as watch:
        first = agents.write("projects/site/STATE.md", "café", mode="append", author="ada")
        assert watch.next() == ("knowledge.written", first | {"author": "ada"})
    assert (first["file"], first["bytes"]) == ("projects/site/STATE.md", 5)
    agents.write("./projects//site\\STATE.md", "two", mode=" Append ")
    assert shared.read("projects/site/STATE.md") == "café\ntwo"
    agents.write("projects/site/STATE.md", "\ufeffnew")
    agents.write("projects/site2/a.csv", "")
    assert shared.read("projects/site/STATE.md") == "new"

    assert agents.get("/api/knowledge") == {"files": ["projects/site/STATE.md", "projects/site2/a.csv"]}
    assert agents.get("/api/knowledge", dir="projects/site/") == {"files": ["projects/site/STATE.md"]}
    assert agents.get("/api/knowledge", dir="nowhere") == {"files": []}
    page = agents.get("/api/knowledge", limit=1)
    assert agents.get("/api/knowledge", limit=1, cursor=page["next_cursor"])["files"] == ["projects/site2/a.csv"]
    assert agents.refused("GET", "/api/knowledge?file=none.md")[0] == 404
    assert agents.get("/api/state")["log"][-1]["author"] == "agent"


def test_an_accented_name_is_one_file_however_it_is_composed(agents):
    assert agents.write("cafe\u0301.md", "one")["file"] == "café.md"
    agents.write("café.md", "two", mode="append")
    assert agents.read("cafe\u0301.md") == "one\ntwo"


def test_a_replace_at_an_old_version_is_refused(agents):
    version = agents.write("a.md", "one", if_version=0)["version"]
    assert agents.get("/api/knowledge", file="a.md")["version"] == version
    agents.write("a.md", "two", if_version=str(version))
    for stale in (version, 0):
        assert refused_write(agents, if_version=stale)[:2] == (409, "version_conflict")
    assert agents.read("a.md") == "two"


def test_a_retried_append_lands_once(agents):
    body = {"file": "a.md", "content": "line", "mode": "append"}
    assert agents.ok("POST", "/api/knowledge", body, key="k") == agents.ok("POST", "/api/knowledge", body, key="k")
    assert agents.read("a.md") == "line"


def test_attachments(agents):
    largest = PNG.ljust(5 * 2**20, b"!")
    assert attach(agents, "a.PNG", largest)["bytes"] == len(largest)
    assert base64.b64decode(agents.get("/api/knowledge", file="a.PNG")["content_base64"]) == largest
    raw = agents.call("GET", "/api/knowledge?file=a.PNG&raw=1")
    assert (raw.content, raw.headers["content-type"]) == (largest, "image/png")
    assert refused_write(agents, "b.png", base64.b64encode(largest + b"!").decode(), encoding="base64")[0] == 413

    agents.write("a.svg", SVG)
    svg = agents.get("/api/knowledge", file="a.svg")
    assert svg["content"] == base64.b64decode(svg["content_base64"]).decode() == SVG


@pytest.mark.parametrize(
    ("fields", "fragment"),
    [
        ({"file": "run.sh"}, "only .md, .txt, .json, .csv, .png"),
        ({"mode": "apend"}, "mode"),
        ({"content": None}, "content"),
        ({"content": {"a": 1}}, "content"),
        ({"file": "a.png"}, "base64"),
        ({"file": "a.png", "encoding": "base64", "content": "AAAA", "mode": "append"}, "replace-only"),
        ({"file": "a.png", "encoding": "base64", "content": "not base64!"}, "not valid base64"),
        ({"encoding": "base64", "content": "6XTp"}, "UTF-8"),
        *(({"file": path}, "inside the brain") for path in ("../a.md", "/etc/a.md", "a/../../b.md", "..\\a.md")),
        *(
            ({"file": f"a/{name}/b.md"}, ".git")
            for name in (".git", ".GIT", ".git. ", ".g\u200cit", "GIT~1", ".git::$INDEX_ALLOCATION", ".gitmodules")
        ),
        ({"file": "a\nb.md"}, "control"),
        ({"file": "é" * 130 + ".md"}, "255"),
    ],
)
def test_a_bad_write(agents, fields, fragment):
    status, _, error = refused_write(agents, **fields)
    assert (status, fragment in error) == (400, True), error


def test_a_file_and_a_folder_cannot_share_a_name(agents):
    agents.write("a.md", "x")
    agents.write("b.md/c.md", "x")
    assert [refused_write(agents, file)[1] for file in ("a.md/c.md", "b.md")] == ["path_taken", "path_taken"]


def test_only_the_boss_writes_as_human(agents, boss):
    assert refused_write(agents, author="human")[0] == 403
    boss.write("a.md", "x")
    assert boss.get("/api/state")["log"][-1]["author"] == "human"


def test_a_note_cannot_be_appended_past_the_limit(agents):
    agents.write("a.md", "x" * (5 * 2**20 - 1))
    assert refused_write(agents, mode="append")[0] == 413


def test_a_full_brain_or_journal_refuses_writes_and_the_queue_goes_on(own_site):
    own_site.wipe()
    agents = own_site.client(own_site.replica(BUREAU_BRAIN_LIMIT_MB=1, BUREAU_BRAIN_JOURNAL_MB=1.5))
    agents.write("a.md", "x" * 900_000)
    assert refused_write(agents, "b.md", "x" * 200_000)[:2] == (413, "brain_full")
    agents.write("a.md", "x" * 800_000)
    assert refused_write(agents, "b.md")[:2] == (503, "journal_full")
    assert agents.create()["id"] == "t-1"


def test_large_writes_are_acknowledged_a_few_at_a_time(site, agents):
    for _ in range(4):
        agents.write("a.md", "x" * 600_000)
    agents.write("b.md", "not in git yet")
    ids = [json.loads(fields["entry"])["id"] for _, fields in site.redis.client.xrange("{bureau}:brain-journal")]

    async def acknowledge(services):
        journal = Journal(services.get(Database), Settings(), "scribe")
        await journal.hold_seat(1)
        first = await services.get(Database).run(ACKNOWLEDGE, {"scribe": "scribe", "ids": ids[:4]})
        return len(first), len(await journal.acknowledge(ids[:4])), [entry.path for entry in await journal.entries("")]

    assert site.with_services(acknowledge) == (1, 3, ["b.md"])


def test_a_project_takes_its_folder_along_when_renamed(boss):
    for id in ("site", "empty"):
        boss.project(id)
    for file in ("projects/site/a.md", "projects/site2/a.md", "projects/web/b.md"):
        boss.write(file, file)

    def rename(old, to):
        return "POST", "/api/projects/rename", {"from": old, "to": to}

    assert boss.refused(*rename("site", "site2"))[:2] == (409, "path_taken")
    assert boss.ok(*rename("site", "web")) == {"renamed": 0, "brain": {"moved": True}}
    assert boss.ok(*rename("empty", "void"))["brain"] == {"moved": False}
    assert boss.get("/api/knowledge")["files"] == ["projects/site2/a.md", "projects/web/a.md", "projects/web/b.md"]
    assert boss.read("projects/web/a.md") == "projects/site/a.md"


def test_a_link_shows_the_images_that_its_mission_cites_and_no_others(boss, visitor, browser):
    boss.project("site")
    for file in ("projects/site/a b.png", "b.png", "secret.png"):
        attach(boss, file)
    boss.write("c.svg", SVG)
    boss.write("note.md", "x")
    cited = ["projects/site/a b.png", "https://hub.example/api/knowledge?file=b.png&raw=1", "c.svg", "note.md"]
    task = boss.patch(boss.create(project="site")["id"], status="review", artifacts=cited)
    boss.ok("POST", "/api/projects/rename", {"from": "site", "to": "web"})

    page = browser.new_page()
    for link in (f"/r/{task['review_links']['approve']['token']}", f"/m/{task['view_token']}"):
        assert f'<img src="{link}/img?file=' in visitor.call("GET", link).text
        for file in ("secret.png", "note.md", "", "../b.png"):
            assert visitor.call("GET", f"{link}/img", params={"file": file}).status_code == 404
        page.goto(visitor.url + link)
        for name in ("projects/site/a b.png", "b.png"):
            expect(page.get_by_alt_text(name, exact=True)).to_have_js_property("naturalWidth", 1)
    page.goto(f"{visitor.url}{link}/img?file=c.svg")
    assert page.title() == "calm"
