"""The Roster, an agent's own page, and what the office says of who needs the boss."""

import re
import time

from playwright.sync_api import expect

from tests.harness.browsing import open_page, press
from tests.harness.waiting import until

ODD_NAMES = ("..", "team/../<b>é 🙂</b> 50% #1?x=y&z\\")


def office(browser, client, **options):
    return open_page(browser, client, "/office", reduced_motion="reduce", **options)


def figure(page, name):
    return page.locator(".stage").get_by_role("link", name=re.compile(f"^{re.escape(name)}:"))


def silence(site, name, minutes):
    site.redis.client.hset(f"{{bureau}}:agent:{name}", "last_seen", int((time.time() - 60 * minutes) * 1000))


def walls(page):
    return page.locator(".what").evaluate_all("all => all.map(a => [a.pathname, a.dataset.place, a.style.translate])")


def test_an_agent_with_any_name_has_a_page_and_is_removed_there_with_its_work(agents, boss, browser):
    ids = [agents.working(name, "In hand") for name in ODD_NAMES]
    page = open_page(browser, boss, "/roster")
    for name, id in zip(ODD_NAMES, ids, strict=True):
        page.get_by_role("link", name=name, exact=True).click()
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.get_by_role("region", name="Holds").get_by_role("link")).to_have_text([f"{id} In hand"])
        press(page, "Remove")
        expect(page.get_by_role("status")).to_have_text(f"Removed {name}, and put {id} back in the queue.")
        page.get_by_role("main").get_by_role("link", name="Roster").click()
    expect(page.get_by_text("Nobody has joined yet")).to_be_visible()
    assert (boss.ids(status="queued"), page.errors) == (ids, [])


def test_an_agents_page_follows_it(agents, boss, browser):
    agents.working("ada-2", "Not hers")
    page = open_page(browser, agents, "/agents/ada")
    expect(page.get_by_text("It is not on the roster")).to_be_visible()
    id = agents.working("ada", "Hers")
    agents.beat("ada", activity="reading", note="the importer", sub_agents=["variant A"])
    expect(page.locator(".doing")).to_have_text(re.compile("reading.*the importer.*variant A"))
    agents.patch(id, "ada", status="blocked", note="Which colour?")
    expect(page.get_by_role("region", name="Waiting for a decision")).to_contain_text(re.compile("Hers.*question"))
    boss.patch(id, status="queued", note="Blue")
    expect(page.get_by_role("region", name="Reserved for it")).to_contain_text("Hers")
    expect(page.get_by_role("region", name="Holds")).to_contain_text("It holds no mission.")
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)


def test_the_roster_keeps_its_search_and_asks_again_about_work_claimed_meanwhile(agents, boss, browser):
    agents.register("ada")
    agents.register("bob")
    page = open_page(browser, boss, "/roster")
    page.get_by_label("Find an agent").fill("ad")
    page.get_by_role("link", name="ada").click()
    page.go_back()
    expect(page.get_by_label("Find an agent")).to_have_value("ad")
    expect(page.get_by_role("row")).to_have_count(2)

    questions = []
    page.on("dialog", lambda dialog: questions.append(dialog.message))
    page.route("**/api/agents/ada", lambda route: (agents.working(), route.continue_()), times=1)
    press(page, "Remove")
    expect(page.get_by_role("status")).to_contain_text("put t-1 back")
    assert ["t-1" in question for question in questions] == [False, True]


def test_the_door_agrees_with_needs_you_and_the_walls_with_a_reload(agents, boss, browser):
    queued = [agents.create()["id"] for _ in range(45)]
    page = office(browser, boss)
    expect(page.get_by_text("Nobody needs you.")).to_be_visible()
    for _ in range(6):
        boss.patch(agents.working("bob"), gate="critic", status="review")
    for id in queued[:-9:-1]:
        boss.patch(id, status="done")
    his = agents.patch(agents.working("ada", "The colour"), "ada", status="blocked", note="Which?")["id"]

    expect(page.locator(".sign")).to_have_text(["Queue 37", "Needs you 1", "Shipped 8"])
    for place, notes in {"door": 1, "desk": 3, "shipped": 8}.items():
        expect(page.locator(f".what[data-place={place}]")).to_have_count(notes)
    expect(page.locator(".what[data-place=whiteboard]").first).to_have_attribute("href", f"/missions/{queued[36]}")
    expect(page.locator(".what[data-place=door]")).to_have_attribute("href", f"/missions/{his}")
    expect(page.get_by_role("region", name="Needs you")).to_contain_text(re.compile("ada.*question.*The colour"))
    expect(page.locator(".who .needed")).to_have_text(["ada"])

    fresh = office(browser, boss)
    until(lambda: walls(page) == walls(fresh))


def test_each_note_on_a_desk_opens_its_own_mission_and_a_verb_does_not_outlive_its_agent(site, agents, boss, browser):
    ids = [agents.working("holder") for _ in range(5)]
    for name, verb, minutes in [("quiet", "editing", 25), ("asker", "waiting_input", 25), ("left", "editing", 31)]:
        agents.register(name)
        agents.beat(name, activity=verb)
        silence(site, name, minutes)
    page = office(browser, boss)
    for name, verb in {"holder": "working", "quiet": "silent", "asker": "waiting_input", "left": "gone"}.items():
        expect(figure(page, name)).to_have_attribute("data-verb", verb)
        expect(figure(page, name)).to_have_attribute("data-place", "desk")
    expect(figure(page, "holder")).to_contain_text("+2 notes")

    under_its_corners = """note => {
      const { left, right, top, bottom } = note.getBoundingClientRect();
      const at = (x) => [top + 1, bottom - 1].map((y) => document.elementFromPoint(x, y).pathname);
      return [left + 1, right - 1].flatMap(at);
    }"""
    opened = [set(note.evaluate(under_its_corners)) for note in page.locator(".what").all()]
    assert opened == [{f"/missions/{id}"} for id in ids[:3]]


def test_on_a_phone_60_like_names_are_told_apart_and_those_who_need_him_come_first(agents, boss, browser):
    names = [f"checkout-service-builder-{number}" for number in range(56)]
    names += [f"platform-team-{word}-worker-production-europe" for word in ("red", "blue", "green-1", "green-2")]
    for name in names:
        agents.register(name)
    agents.patch(agents.working(names[41]), names[41], status="blocked", note="waiting on: review")
    agents.beat(names[52], activity="waiting_permission", note="May I push?")
    page = office(browser, boss, width=390)

    tags = page.locator(".who bdi")
    expect(tags).to_have_count(60)
    shown = tags.all_text_contents()
    assert len(set(shown)) == 60
    assert all(tag.endswith(name[-6:]) for tag, name in zip(shown, names, strict=True))
    assert tags.evaluate_all("all => all.every(tag => tag.scrollWidth <= tag.parentNode.clientWidth)")
    for name, why in [(names[41], "handed over"), (names[52], "May I push?")]:
        row = page.locator(".callers li", has_text=name)
        expect(row).to_contain_text(why)
        expect(row).to_be_in_viewport(ratio=1)
    page.get_by_text("What the marks mean").click()
    expect(page.get_by_text("Silent for over 5 minutes")).to_be_visible()
    assert (page.evaluate("document.documentElement.scrollWidth"), page.errors) == (390, [])


def test_verbs_that_changed_while_the_stream_was_down_are_caught_up(own_site, browser):
    watched, other = own_site.replicas(2)
    agents = own_site.client(other)
    agents.register("ada")
    agents.beat("ada", activity="editing")
    page = office(browser, own_site.boss(watched))
    expect(figure(page, "ada")).to_have_attribute("data-verb", "editing")

    watched.kill()
    agents.beat("ada", activity="blocked")
    watched.start()
    expect(figure(page, "ada")).to_have_attribute("data-verb", "blocked")
