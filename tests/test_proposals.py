"""From an agent's proposal to a project: reading the brief, the one call, and the form."""

import pytest
from playwright.sync_api import expect

from hub.projects.proposals import proposed
from tests.harness.browsing import open_page, press

REPO = "https://git.example.com/acme/my_blog.git"
ALL = {"id": "blog", "entity": "acme", "repo": REPO, "capacity": 3}


@pytest.mark.parametrize(
    "brief",
    [
        f"id: blog\r\nentity: acme\r\nrepo: {REPO}\r\ncapacity: 3\r\n\r\nWhy: the id: other is taken.",
        f"id: blog, entity: acme, repo: {REPO}, capacity: 3.",
        f"id=blog entity=acme repo={REPO} capacity=3",
        f"Please create it with id: blog; entity: acme; repo: {REPO} and capacity: three agents",
        f"- **Id**: `blog`\n* **Entity:** acme (the client)\n1. __Repo__: <{REPO}>\n> Capacity: **3**",
        f"**Proposed id:** **blog** · **Entity:** _acme_ · **Repo URL:** [the repo]({REPO}) · **Capacity:** 3",
        f"| Field | Value |\n|---|---|\n| **id** | `blog` |\n| Entity | acme |\n| repo | {REPO} |\n| capacity | 3 |",
        f"| id | blog |\n|---|---|\n| entity | acme |\n| repo | {REPO} |\n| capacity | 3 |",
        f"| Label | Id | Entity | Repo | Capacity |\n|:-|--|--|--|-:|\n| Blog | blog | acme | {REPO} | 3 |",
        f"id: blog | entity: acme | repo: {REPO} | capacity: 3",
        f"```yaml\nproject_id: 'blog'  # short\nentity: acme\nrepository: {REPO}\ncapacity: 3\n```",
        f'{{"id":"blog","entity": "acme", "repo": "{REPO}", "capacity": 3}}',
        f"`id: blog`, `entity: acme`, `repo: {REPO}`, `capacity: 3`",
        f"`id:` blog\n`entity:` acme - our client\n`repo:` {REPO}.\n`capacity:` 3",
        f"### Id\nblog\n### Entity\nacme\nRepo:\n  {REPO}\nCapacity - 3",
    ],
)
def test_a_brief_is_read_however_it_is_laid_out(brief):
    assert proposed("propose PROJECT:  The Blog ", brief) == {"label": "The Blog", **ALL}


@pytest.mark.parametrize(
    ("brief", "fields"),
    [
        ("id: blog, entity: none, repo: N/A, capacity: tbd", {"id": "blog"}),
        ("id:\nentity: acme\nrepo: (none yet)\ncapacity:", {"entity": "acme"}),
        ("entity: -\nrepo: None. We have no code yet.", {}),
        ("id: no-code\nentity: nonesuch", {"id": "no-code", "entity": "nonesuch"}),
        ("It is valid: yes. Identity: ours. See mission id: t-4", {}),
        ("entity: Acme Corp\nrepo: git@example.com:a.git", {"entity": "Acme Corp", "repo": "git@example.com:a.git"}),
        ("capacity: " + "9" * 9000, {}),
        ("|\n|-|\n\n| id |\n|-|\n|\n" + "* " * 100_000, {}),
    ],
    ids=range(8),
)
def test_nothing_is_made_up(brief, fields):
    assert proposed("Propose project: Blog", brief) == {"label": "Blog", **fields}


def test_only_a_proposal_that_is_read_with_its_brief_shows_one(agents):
    for title in ("Propose project: Blog", "Do not propose project: Blog"):
        agents.create(title, body="id: blog")
    assert [task.get("proposal") for task in agents.get("/api/tasks")["tasks"]] == [
        {"label": "Blog", "id": "blog"},
        None,
    ]
    assert "proposal" not in agents.get("/api/tasks", summary=1)["tasks"][0]


def test_the_project_is_created_and_its_proposal_closed_together_and_once(agents, boss):
    task = agents.patch(agents.working("ada", "Propose project: Blog"), "ada", status="blocked", note="May I?")
    waiting = boss.create(depends_on=[task["id"]])["id"]
    body = {"label": "Blog", "proposal": task["id"], "if_revision": task["revision"]}
    assert agents.refused("POST", "/api/projects", body)[0] == 403
    first, again = (boss.ok("POST", "/api/projects", body, key="k") for _ in range(2))
    assert first == again
    assert first["project"] == {"id": "blog", "label": "Blog", "capacity": 1, "require_review": False}
    closed = boss.task(task["id"])
    assert (closed["status"], closed["log"][-1]["note"]) == ("done", "created the project blog")
    assert agents.try_claim("bob") == waiting


def test_a_refusal_neither_creates_nor_closes(boss):
    open, discarded, other = (boss.create(title)["id"] for title in ("Propose project: A", "Propose project: B", "C"))
    boss.patch(discarded, status="discarded")
    for fields, code in [
        ({"proposal": open, "if_revision": 99}, "stale_revision"),
        ({"proposal": open, "id": "general"}, "exists"),
        ({"proposal": discarded}, "closed"),
        ({"proposal": other}, "not_a_proposal"),
        ({"proposal": "t-99"}, "not_found"),
        ({"proposal": "nonsense"}, "not_found"),
        ({"if_revision": 1}, "invalid"),
    ]:
        assert boss.refused("POST", "/api/projects", {"label": "A", **fields})[1] == code


def test_the_form_is_filled_in_and_counts_only_for_the_brief_that_he_saw(agents, boss, browser):
    id = agents.create("Propose project: The Blog", body="id: blog, entity: acme, capacity: 3", created_by="ada")["id"]
    page = open_page(browser, boss, f"/projects?proposal={id}")
    for label, value in {"Label": "The Blog", "Id": "blog", "Entity": "acme", "Capacity": "3"}.items():
        expect(page.get_by_label(label, exact=True)).to_have_value(value)
    page.get_by_label("Label").fill("Our Blog")

    agents.patch(id, "ada", body="id: blog, entity: rival, capacity: 3")
    expect(page.get_by_text("This has changed")).to_be_visible()
    press(page, "Create project")
    expect(page.get_by_text("Nothing was decided")).to_be_visible()
    assert (len(boss.get("/api/projects")["projects"]), boss.task(id)["status"]) == (1, "queued")

    expect(page.locator("[aria-busy]")).to_have_count(0)
    press(page, "Create project")
    expect(page.get_by_role("row", name="Our Blog")).to_contain_text("0 of 3")
    assert (boss.get("/api/projects")["projects"][0]["entity"], boss.task(id)["status"]) == ("rival", "done")
    expect(page).to_have_url("/projects")
    page.go_back()
    expect(page.get_by_text("is already done")).to_be_visible()
