"""Editing, renaming and deleting a project: all or nothing, and with its effects said beforehand."""

import pytest
from playwright.sync_api import expect

from tests.harness.browsing import open_page, press, visit
from tests.test_projects import listed


@pytest.fixture
def blog(boss):
    boss.project("Blog")
    boss.project("Blog2")
    for _ in range(2):
        boss.patch(boss.create(project="blog")["id"], status="done")
    for file in ("blog/a.md", "blog/b/c.md", "blog/d.md", "blog2/a.md"):
        boss.write(f"projects/{file}", "x")
    for projects in (["blog"], ["blog", "blog2"], ["blog2"], ["*"]):
        boss.mint("ada", *projects)
    for project in ("blog", "blog2"):
        boss.ok("POST", "/api/pokes", {"url": f"{boss.url}/health", "filter": {"project": project}})


def test_an_edit_and_a_rename_happen_together_and_once(boss, blog):
    assert boss.refused("PATCH", "/api/projects/blog", {"label": "Lost", "new_id": "blog2"})[1] == "exists"
    assert boss.refused("PATCH", "/api/projects/blog", {"capacity": 0, "new_id": "news"})[1] == "invalid"
    assert boss.refused("PATCH", "/api/projects/general", {"label": "Lost", "new_id": "x"})[1] == "default_project"
    assert "renamed" not in boss.ok("PATCH", "/api/projects/blog", {"new_id": "blog"})

    for _ in range(2):
        boss.create(project="blog")
    boss.claim("bob")
    first, again = (
        boss.ok("PATCH", "/api/projects/blog", {"capacity": 2, "new_id": "news"}, key="k") for _ in range(2)
    )
    assert first == again
    assert (first["project"]["id"], first["renamed"], first["brain"]) == ("news", 4, {"moved": True})
    assert (boss.claim("cy")["project"], boss.read("projects/news/a.md")) == ("news", "x")


def test_effects_are_counted_and_refused_as_the_call_would_be(boss, blog):
    counts = {"missions": 2, "notes": 3, "old_notes": 0, "tokens": 2, "sole_tokens": 1, "pokes": 1}
    assert boss.get("/api/projects/blog/effects")["counts"] == counts
    assert boss.refused("GET", "/api/projects/blog/effects?new_id=blog2")[1] == "exists"
    boss.ok("DELETE", "/api/projects/blog2")
    boss.create(project="blog")
    assert boss.get("/api/projects/blog/effects", new_id="blog2")["counts"] == (
        counts | {"missions": 3, "old_notes": 1, "sole_tokens": 2}
    )
    assert boss.refused("GET", "/api/projects/blog/effects")[1] == "open_missions"


def test_the_form_sends_only_what_he_changed_and_all_or_nothing(boss, blog, browser):
    page, questions = open_page(browser, boss, "/projects"), []
    page.on("dialog", lambda dialog: questions.append(dialog.message))
    press(page, "Edit Blog")
    page.get_by_label("Label").fill("News")
    page.get_by_label("Id", exact=True).fill("blog2")
    press(page, "Save")
    expect(page.get_by_text("already exists")).to_be_visible()
    assert listed(boss)["blog"]["label"] == "Blog"

    page.get_by_label("Id", exact=True).fill("news")
    page.reload()
    expect(page.get_by_label("Label")).to_have_value("News")
    boss.ok("PATCH", "/api/projects/blog", {"require_review": True})
    with page.expect_request(lambda request: request.method == "PATCH") as sent:
        press(page, "Save")
    expect(page.get_by_role("row", name="News")).to_contain_text("review required")
    assert sent.value.post_data_json == {"label": "News", "new_id": "news"}

    press(page, "Edit News")
    press(page, "Delete")
    expect(page.get_by_role("row", name="News")).to_have_count(0)
    rename, deletion = questions
    assert all(words in rename for words in ("2 missions will move", "3 notes will move", "2 tokens", "1 poke "))
    assert all(words in deletion for words in ("2 closed missions", "3 notes will stay", "leaving 1 with no project"))


def test_tokens_and_pokes_pick_their_projects_and_keep_secrets_out_of_drafts(boss, browser):
    boss.project("Blog")
    page = open_page(browser, boss, "/tokens")
    page.get_by_text("New token").click()
    page.get_by_label("Agent").fill("ada")
    press(page, "Mint token")
    expect(page.get_by_text("Tick the projects")).to_be_visible()
    page.get_by_label("Blog").check()

    visit(page, "Pokes")
    page.get_by_text("New subscription").click()
    page.get_by_label("Address").fill(f"{boss.url}/health?c2VjcmV0")
    page.get_by_label("Signing secret").fill("whsec_c2VjcmV0")
    page.get_by_role("combobox", name="Project").select_option("blog")
    assert "c2VjcmV0" not in page.evaluate("JSON.stringify(sessionStorage)")
    press(page, "Subscribe")
    expect(page.get_by_role("table")).to_contain_text("project=blog")

    visit(page, "Tokens")
    press(page, "Mint token")
    expect(page.get_by_role("row", name="ada")).to_contain_text("blog")
    assert (boss.get("/api/tokens")["tokens"][0]["projects"], page.errors) == (["blog"], [])
