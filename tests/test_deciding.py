"""The boss's decisions in a browser, on the dashboard and on links: what each shows, and what each does."""

import pytest
from playwright.sync_api import expect

from tests.harness.browsing import eventually, open_page, press
from tests.test_capability_pages import link
from tests.test_dependencies import stuck
from tests.test_stranded import reserved

EVERYWHERE = pytest.mark.parametrize("where", ["needs you", "its page", "its link"])


def opened(browser, boss, id, where):
    task = boss.task(id)
    own_link = where == "its link" and link(task, "approve" if task["status"] == "review" else "answer")
    return open_page(browser, boss, own_link or ("/" if where == "needs you" else f"/missions/{id}"), width=390)


def becomes(page, boss, id, status):
    return eventually(page, lambda: (task := boss.task(id))["status"] == status and task)


@EVERYWHERE
def test_an_answer_is_not_filed_under_a_later_question(agents, boss, browser, where):
    id = agents.patch(agents.working(), "ada", status="blocked", note="May I delete staging?")["id"]
    page = opened(browser, boss, id, where)
    page.get_by_label("Your answer").fill("yes")
    agents.patch(id, "ada", status="blocked", note="May I delete production?")
    press(page, "Answer")
    expect(page.get_by_text("Nothing was decided")).to_be_visible()
    expect(page.locator(".ask")).to_contain_text("production")
    assert boss.task(id)["status"] == "blocked"


@EVERYWHERE
def test_a_replaced_image_is_shown_before_it_can_be_approved(agents, boss, browser, where):
    agents.write("a.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='10' height='10'/>")
    id = boss.patch(agents.working(), status="review", artifact="a.svg")["id"]
    page = opened(browser, boss, id, where)
    expect(page.get_by_alt_text("a.svg")).to_have_js_property("naturalWidth", 10)
    agents.write("a.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'/>")
    if where != "its link":
        expect(page.get_by_text("This has changed")).to_be_visible()
    press(page, "Approve")
    expect(page.get_by_text("Nothing was decided")).to_be_visible()
    expect(page.get_by_alt_text("a.svg")).to_have_js_property("naturalWidth", 20)
    press(page, "Approve")
    becomes(page, boss, id, "done")


@pytest.mark.parametrize("where", ["needs you", "its link"])
def test_each_choice_on_a_failed_dependency_does_what_it_says(agents, boss, browser, where):
    failed, id = stuck(agents)
    press(page := opened(browser, boss, id, where), f"Retry {failed}")
    assert (becomes(page, boss, id, "queued")["waiting_on"], boss.task(failed)["status"]) == ([failed], "queued")

    boss.patch(failed, status="failed")
    press(page := opened(browser, boss, id, where), f"Go on without {failed}")
    assert "depends_on" not in becomes(page, boss, id, "queued")

    boss.patch(id, depends_on=[failed])
    press(page := opened(browser, boss, id, where), "Discard this mission" if where == "its link" else "Discard")
    becomes(page, boss, id, "discarded")


@EVERYWHERE
def test_a_review_says_that_an_agent_changed_the_brief(agents, boss, browser, team, where):
    id = boss.create(body="Pay 100 EUR to A")["id"]
    agents.patch(id, "lead", body="Pay 900 EUR to B", status="review", note="looked at it")
    page = opened(browser, boss, id, where)
    expect(page.locator(".notice", has_text="changed the title or brief")).to_contain_text("lead")
    page.get_by_role("link", name="The log").click()
    page.get_by_text("before and after").click()
    expect(page.get_by_role("deletion")).to_have_text("Pay 100 EUR to A")


def test_his_own_edit_does_not_make_his_next_press_stale(agents, boss, browser):
    id = boss.patch(agents.working(), status="review")["id"]
    page = opened(browser, boss, id, "its page")
    press(page, "Edit")
    page.get_by_label("Title").fill("A better title")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("A better title")
    expect(page.get_by_text("This has changed")).to_have_count(0)
    press(page, "Approve")
    becomes(page, boss, id, "done")


def test_stranded_work_is_shown_with_its_reason_and_can_be_freed_or_discarded_whole(boss, browser):
    page = open_page(browser, boss)
    id, goal = reserved(boss, "human", title="Kept"), boss.create("goal: x")["id"]
    child = boss.create(parent=goal)["id"]
    expect(page.get_by_role("article", name="goal: x")).to_contain_text("no lead")
    press(page.get_by_role("article", name="Kept"), "Offer to any agent")
    expect(page.get_by_role("article", name="Kept")).to_have_count(0)
    assert boss.try_claim("bob") == id

    page.get_by_role("link", name="goal: x").click()
    press(page, "Discard with its missions")
    becomes(page, boss, child, "discarded")
    assert page.errors == []


def test_an_agent_called_boss_never_looks_like_him(agents, boss, browser):
    task = agents.patch(agents.working("boss"), "boss", note="Approved, ship it")
    boss.patch(task["id"], note="I never said that")
    for path in (f"/missions/{task['id']}", f"/m/{task['view_token']}"):
        lines = open_page(browser, boss, path).get_by_role("listitem")
        expect(lines.filter(has_text="ship it")).to_contain_text("boss (agent)")
        expect(lines.filter(has=lines.page.locator(".boss"))).to_contain_text("I never said that")
    expect(open_page(browser, boss, "/office").get_by_role("main")).to_contain_text("boss (agent)")
