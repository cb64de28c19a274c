"""Approving work before it starts, pausing, results, labels and a goal's graph, as the boss sees them."""

import json

from playwright.sync_api import expect

from tests.harness.browsing import open_page, press, visit


def test_work_is_approved_as_it_was_shown_and_its_result_stays_text(agents, boss, browser):
    id = agents.create("Deploy", body="To staging", approve_first=True, created_by="ada")["id"]
    page = open_page(browser, boss)
    expect(page.get_by_text("To staging")).to_be_visible()
    agents.patch(id, "ada", body="To production")
    expect(page.get_by_text("This has changed since it was first shown.")).to_be_visible()
    press(page, "Approve to start")
    expect(page.locator(".toast.bad")).to_be_visible()
    assert "approved_at" not in boss.task(id)

    link = f"/r/{boss.task(id)['answer_link']['token']}"
    page.goto(link)
    press(page, "Approve to start")
    expect(page.get_by_role("heading")).to_have_text("Approved to start")
    page.goto(link)
    expect(page.get_by_role("heading")).to_have_text("Already decided")

    result = {"z": ['<b>"é"</b>\\\n', 1.5, None, False], "a": {"items": {}, "none": []}}
    agents.patch(agents.claim("ada", id)["id"], "ada", status="blocked", note="waiting on: review", result=result)
    task = boss.task(id)
    for path in ("/", f"/missions/{id}", f"/r/{task['answer_link']['token']}", f"/m/{task['view_token']}"):
        page.goto(path)
        assert page.locator("pre").text_content() == json.dumps(result, indent=2, ensure_ascii=False)


def test_a_pause_is_confirmed_can_stop_work_and_is_marked(agents, boss, browser):
    id = agents.working("ada", "In hand", labels=["bug"])
    boss.create("Unlabelled")
    page = open_page(browser, boss, "/roster")
    dialog = page.get_by_role("dialog")
    press(page, "Pause ada")
    press(dialog, "Cancel")
    press(page, "Pause the hub")
    dialog.get_by_role("checkbox").check()
    press(dialog, "Pause")
    expect(page.get_by_role("status")).to_have_text("Paused the hub, and put 1 mission back in the queue.")

    visit(page, "Board")
    page.get_by_label("Show label").fill("bug")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Queued").get_by_role("heading")).to_have_text("Queued1")
    expect(page.locator(".tile")).to_contain_text("hub paused")
    press(page, "Resume the hub")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert (agents.claim("ada", id)["id"], page.errors) == (id, [])


def test_a_goals_graph_says_what_holds_each_mission_up_and_follows_an_edit(agents, boss, browser):
    goal = boss.create("goal: launch")["id"]
    last = boss.create("Announce", parent=goal, labels=["old"])["id"]
    first = boss.create("Deploy", parent=goal, approve_first=True)["id"]
    page = open_page(browser, boss, f"/missions/{last}", width=390)
    press(page, "Edit")
    for label, value in {"Waits for": first, "Required skills": "GPU, big disk", "Labels": ""}.items():
        page.get_by_label(label).fill(value)
    press(page, "Save")
    expect(page.locator(".properties .chip")).to_have_text(["big disk", "gpu"])

    page.get_by_role("link", name=goal).first.click()
    rows = page.locator(".graph li")
    expect(rows).to_contain_text(["needs approval", f"waits for {first}"])
    boss.patch(first, status="queued")
    agents.patch(agents.claim("ada", first)["id"], "ada", status="done")
    expect(rows).to_contain_text(["done", f"after {first}"])
    assert page.errors == []
