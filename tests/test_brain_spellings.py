"""Folders whose accented names are decomposed, as a Mac leaves them, with a real scribe."""

from functools import partial
from unicodedata import normalize

import pytest

from tests.harness.site import Site
from tests.test_evidence import draw, shown
from tests.test_project_moves import listed

nfc, nfd = partial(normalize, "NFC"), partial(normalize, "NFD")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("spellings")) as site:
        site.sweeper()
        site.strict = site.replica()
        yield site
        assert (site.problems(), "Traceback" in site.output) == ([], False)


def drop(site, boss, *paths, content="dropped"):
    for path in paths:
        (site.brain / path).parent.mkdir(parents=True, exist_ok=True)
        (site.brain / path).write_text(content)
    boss.sweep()


@pytest.mark.parametrize(
    "folder", [nfd("résumés"), nfd("a/한글/b/été"), nfc("b/café/") + nfd("crème/") + nfc("brûlée")]
)
def test_a_folder_is_listed_and_written_under_either_spelling(site, boss, folder):
    drop(site, boss, f"{folder}/{nfd('é.md')}")
    written = [f"{folder}/{nfd('é.md')}", f"{folder}/{nfc('fête.md')}", f"{folder}/{nfc('où/new.md')}"]
    for path in written:
        assert [boss.write(spell(path), "x", mode="append")["file"] for spell in (nfc, nfd)] == [path, path]
    boss.sweep()
    assert sorted(str(path.relative_to(site.brain)) for path in (site.brain / folder).rglob("*.md")) == written
    for spell in (nfc, nfd):
        assert listed(boss, dir=spell(folder)) == written
        assert listed(boss, dir=spell(f"{folder}/où")) == written[2:]
        assert listed(boss, dir=spell(f"{folder}/nulle-pârt")) == []
        assert [boss.read(spell(path)) for path in written] == ["dropped\nx\nx", "x\nx", "x\nx"]
        assert len(boss.get("/api/knowledge/history", file=spell(written[1]))["changes"]) == 2
    boss.ok("DELETE", "/api/knowledge", params={"file": nfc(written[1])})
    assert written[1] not in listed(boss)


def test_twins_that_are_both_on_disk_are_listed_as_one(site, boss):
    twins = [nfd("twins/é/a.md"), nfc("twins/é/") + nfd("ö.md")]
    drop(site, boss, *twins)
    if len(list((site.brain / "twins").iterdir())) == 1:
        pytest.skip("this disk takes the two spellings for one")
    for spell in (nfc, nfd):
        page = boss.get("/api/knowledge", dir=spell("twins/é"), limit=1)
        assert page["files"] + listed(boss, dir=spell("twins/é"), cursor=page["next_cursor"]) == twins
        assert [boss.write(spell(path), "x")["file"] for path in twins] == twins


def test_walls_hold_under_either_spelling(site, boss, minted):
    for id in ("mine", "Key"):
        boss.project(id)
        drop(site, boss, nfd(f"projects/{id}/été/a.md"))
    ada = minted("ada", "mine")
    assert ada.write(nfc("projects/mine/été/b.md"), "x")["file"] == nfd("projects/mine/été/b.md")
    assert listed(ada, dir=nfc("projects/mine/été")) == [nfd(f"projects/mine/été/{name}.md") for name in "ab"]
    # The Kelvin sign is a K in both normal forms.
    for folder in (nfc("projects/Key/été"), nfd("projects/Key/été"), "projects/\u212aey/été"):
        assert (len(listed(boss, dir=folder)), listed(ada, dir=folder)) == (1, [])
        assert ada.call("GET", "/api/knowledge", params={"file": f"{folder}/a.md"}).status_code == 403
        assert ada.call("POST", "/api/knowledge", {"file": f"{folder}/b.md", "content": "x"}).status_code == 403


def test_a_path_that_is_too_long_in_the_folders_spelling_is_refused(site, boss):
    folder = "/".join(["é" * 80] * 2)
    drop(site, boss, nfd(f"{folder}/a.md"))
    status, _, error = boss.refused("POST", "/api/knowledge", {"file": nfc(f"{folder}/{'x' * 40}.md"), "content": ""})
    assert (status, "512 bytes" in error) == (400, True)


def test_a_cited_image_whose_path_mixes_spellings_is_shown_and_makes_a_decision_stale(site, boss, visitor):
    drop(site, boss, nfd("écrans/a.md"))
    cited = nfc("écrans/début.svg")
    draw(boss, cited, "red")
    task = boss.patch(boss.working(), status="review", artifact=cited)
    assert (shown(visitor, task, cited), bool(task["artifacts"][0]["image"]["version"])) == ("red", True)
    for change in (lambda: draw(boss, cited, "blue"), lambda: drop(site, boss, nfd("écrans/") + nfc("début.svg"))):
        boss.sweep()
        seen = boss.task(task["id"])["revision"]
        change()
        assert boss.refused_patch(task["id"], status="done", if_revision=seen)[1] == "stale_revision"
