"""The Brain page, in a browser."""

import re

from playwright.sync_api import expect

from tests.harness.browsing import open_page, press


def square(size):
    return f"<svg xmlns='http://www.w3.org/2000/svg' width='{size}' height='{size}'/>"


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).first.click()


def test_a_note_from_its_creation_to_its_deletion(own_site, browser):
    own_site.sweeper()
    boss = own_site.boss(own_site.replica())
    boss.write("knowledge/taken.md", "theirs")
    page = open_page(browser, boss, "/brain")
    follow(page, "New note")
    page.get_by_label("Path").fill("knowledge/taken")
    page.get_by_label("Text").fill("# Style")
    press(page, "Create note")
    expect(page.get_by_text("exists already")).to_be_visible()
    page.get_by_label("Path").fill("knowledge/style")
    press(page, "Create note")
    expect(page.get_by_role("heading", name="Style")).to_be_visible()
    assert boss.read("knowledge/taken.md") == "theirs"

    follow(page, "History")
    boss.write("knowledge/style.md", "More", mode="append", author="ada", message="Add more")
    expect(page.get_by_label("Changes").get_by_role("listitem")).to_contain_text(["Add more", "created"])
    expect(page.get_by_label("Authors").get_by_role("listitem")).to_contain_text(["ada", "boss"])

    follow(page, "Read")
    expect(page.locator(".prose")).to_contain_text("More")
    press(page, "Delete")
    expect(page.get_by_text("There is no such file")).to_be_visible()
    expect(page.get_by_label("Files").get_by_role("link")).to_have_text(["taken.md"])


def test_a_conflict_loses_neither_side(boss, browser):
    boss.project("old")
    file = "projects/old/a.md"
    boss.write(file, "one\r\ntwo")
    page = open_page(browser, boss, f"/brain?file={file}&view=edit")
    text = page.get_by_label("Text")
    text.fill("ONE\ntwo")
    boss.write(file, "one\r\ntwo\r\nthree")
    expect(page.get_by_text("has changed since you began")).to_be_visible()
    page.reload()
    expect(text).to_have_value("ONE\ntwo")

    def save(then):
        expect(page.locator("form[aria-busy]")).to_have_count(0)
        press(page, "Save")
        expect(page.get_by_text(then)).to_be_visible()

    save("now has those changes and yours")
    expect(text).to_have_value("ONE\ntwo\nthree")
    boss.write(file, "uno\r\ntwo\r\nthree")
    save("in the same place")
    both = "<<<<<<< yours\nONE\n=======\nuno\n>>>>>>> theirs\ntwo\nthree"
    expect(text).to_have_value(both)
    assert boss.read(file) == "uno\r\ntwo\r\nthree"

    boss.ok("POST", "/api/projects/rename", {"from": "old", "to": "new"})
    save("the project was renamed")
    expect(page.get_by_role("article")).to_contain_text("projects/new/a.md")
    save("now has those changes and yours")
    save(re.compile("^Saved"))
    assert boss.read("projects/new/a.md") == both.replace("\n", "\r\n")

    follow(page, "Edit")
    text.fill("mine")
    boss.ok("DELETE", "/api/knowledge?file=projects/new/a.md")
    save("was deleted while")
    save(re.compile("^Saved"))
    expect(page.locator(".prose")).to_have_text("mine")


def test_a_merge_keeps_every_line_that_either_side_wrote(visitor, browser):
    lost = open_page(browser, visitor, "/health").evaluate("""async () => {
      const { merge } = await import("/static/app/brain/merge.js");
      const base = ["a", "b", "", "b", "c"];
      const edits = (line) => base.flatMap((_, at) =>
        [base.toSpliced(at, 1), base.toSpliced(at, 2, line), base.toSpliced(at + 1, 0, line), [line, ...base, line]]);
      return edits("yours!").flatMap((yours) => edits("theirs!").filter((theirs) => {
        const merged = merge(...[base, yours, theirs].map((lines) => lines.join("\\n"))).text.split("\\n");
        const isDue = (line) => !base.includes(line) || (line && yours.includes(line) && theirs.includes(line));
        return [...yours, ...theirs].some((line) => line !== "b" && isDue(line) && !merged.includes(line));
      }));
    }""")
    assert lost == []


def test_search_links_and_images_on_a_phone(boss, minted, browser):
    boss.write("knowledge/a.svg", square(10))
    boss.write("knowledge/a.md", "---\ntitle: A\n---\n# Rounding\n![Logo](a.svg) [[Far away#The end|go]] [[Unwritten]]")
    boss.write("recipes/far-away.md", "[down](#the-end)\n\n" + "filler\n\n" * 80 + "## The end\n|a|\n|-:|\n|1|")
    page = open_page(browser, minted("ada", "general"), "/brain", width=390)
    page.get_by_label("Search the brain").fill("rounding")
    page.keyboard.press("Enter")
    tree = page.get_by_label("Files")
    assert page.get_by_label("Results").bounding_box()["y"] < tree.bounding_box()["y"]
    follow(page, "knowledge/a.md")
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(["Rounding"])
    assert page.get_by_role("article").bounding_box()["y"] < tree.bounding_box()["y"]
    expect(page.get_by_role("article").get_by_text(re.compile("^(Edit|Delete)$"))).to_have_count(0)
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 10)
    boss.write("knowledge/a.svg", square(20))
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 20)

    follow(page, "go")
    expect(page.get_by_role("heading", name="The end")).to_be_in_viewport()
    page.go_back()
    follow(page, "Unwritten")
    expect(page.get_by_text("No note is called")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Search the brain")).to_have_value("rounding")
    follow(page, "far-away.md")
    follow(page, "down")
    expect(page.get_by_role("heading", name="The end")).to_be_in_viewport()
    assert page.errors == []


def test_a_brief_is_rendered_after_a_failure_and_its_image_stays_current(boss, browser):
    boss.write("a.svg", square(10))
    id = boss.create(body="![Logo](a.svg)")["id"]
    page = open_page(browser, boss, "/brain")
    page.route("**/api/markdown", lambda route: route.abort(), times=2)
    page.goto(f"/missions/{id}")
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 10)
    boss.write("a.svg", square(20))
    expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 20)


def test_an_edit_overwrites_nothing_when_the_browser_has_no_room_for_its_draft(agents, boss, browser):
    agents.write("a.md", "one")
    page = open_page(browser, boss, "/brain?file=a.md")
    page.get_by_role("link", name="Edit").click()
    page.evaluate("Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }; 0")
    page.get_by_label("Text").fill("mine")
    agents.write("a.md", "theirs", mode="append")
    expect(page.get_by_role("alert")).to_contain_text("has changed")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet")
    assert agents.read("a.md") == "one\ntheirs"
