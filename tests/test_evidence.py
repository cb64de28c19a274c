"""The images that a mission cites: which file each is, and what replacing one does to a decision."""

import pytest

from tests.test_capability_pages import link


def draw(client, path, colour):
    client.write(path, f"<svg xmlns='http://www.w3.org/2000/svg'><title>{colour}</title></svg>")


def shown(visitor, task, path):
    reply = visitor.call("GET", f"/m/{task['view_token']}/img", params={"file": path})
    return reply.text.partition("<title>")[2].partition("<")[0] if reply.is_success else reply.status_code


def rename(boss, old, new):
    return boss.ok("POST", "/api/projects/rename", {"from": old, "to": new})


def test_moving_a_mission_shows_no_file_of_its_new_project(boss, visitor, minted):
    boss.project("mine")
    boss.project("secret")
    draw(boss, "projects/secret/plan.svg", "secret")
    ada = minted("ada", "mine")
    task = ada.patch(ada.working(project="mine"), artifact="projects/mine/plan.svg")
    boss.patch(task["id"], project="secret")
    assert [shown(visitor, task, f"projects/{id}/plan.svg") for id in ("mine", "secret")] == [404, 404]
    draw(ada, "projects/mine/plan.svg", "mine")
    assert shown(visitor, task, "projects/mine/plan.svg") == "mine"


def test_an_image_stays_with_its_project_whatever_happens_to_the_id(boss, visitor):
    boss.project("site")
    draw(boss, path := "projects/site/a.svg", "first")
    task = boss.patch(boss.working(project="site"), status="done", artifact=path)
    rename(boss, "site", "shop")
    boss.project("site")
    draw(boss, path, "second")
    assert shown(visitor, task, path) == "first"
    boss.ok("DELETE", "/api/projects/shop")
    rename(boss, "site", "shop")
    assert (shown(visitor, task, path), "second" in boss.read("projects/shop/a.svg")) == ("first", True)


def test_an_image_under_an_unknown_or_used_link_is_404(boss, visitor):
    draw(boss, "a.svg", "red")
    approve = link(boss.patch(boss.working(), status="review", artifact="a.svg"), "approve")
    assert visitor.call("GET", f"{approve}/img?file=a.svg").status_code == 200
    visitor.call("POST", approve)
    for address in (approve, "/r/" + "0" * 32, "/m/" + "0" * 32):
        assert visitor.call("GET", f"{address}/img?file=a.svg").status_code == 404


@pytest.mark.parametrize("stored", ["caf\u00e9.svg", "cafe\u0301.svg"])
def test_a_decision_is_stale_once_a_cited_image_is_written_replaced_or_deleted(agents, boss, visitor, stored):
    boss.project("site")
    id = boss.patch(boss.working(project="site"), status="review", artifact=f"projects/site/{stored}")["id"]
    for change in (
        lambda: draw(agents, "projects/site/caf\u00e9.svg", "red"),
        lambda: draw(agents, "projects/site/caf\u00e9.svg", "tan"),
        lambda: (rename(boss, "site", "shop"), draw(agents, "projects/shop/caf\u00e9.svg", "blue")),
        lambda: boss.ok("DELETE", "/api/knowledge?file=projects/shop/caf\u00e9.svg"),
    ):
        seen = boss.task(id)
        change()
        assert boss.refused_patch(id, status="done", if_revision=seen["revision"])[:2] == (409, "stale_revision")
        assert visitor.call("POST", link(seen, "approve"), data={"revision": seen["revision"]}).status_code == 409
    assert boss.patch(id, status="done", if_revision=boss.task(id)["revision"])["status"] == "done"


def test_what_leaves_the_images_as_they_were_makes_no_decision_stale(agents, boss):
    boss.project("site")
    draw(agents, "projects/site/a.svg", "red")
    seen = boss.patch(boss.working(project="site"), status="review", artifact="projects/site/a.svg")
    draw(agents, "projects/site/a.svg", "red")
    draw(agents, "projects/site/other.svg", "blue")
    rename(boss, "site", "shop")
    boss.patch(seen["id"], artifact="projects/shop/other.svg")
    assert boss.patch(seen["id"], status="done", if_revision=seen["revision"])["status"] == "done"


def test_the_bosss_own_edit_does_not_hide_a_replaced_image(agents, boss):
    draw(agents, "a.svg", "red")
    id = boss.patch(boss.working(), status="review", artifact="a.svg")["id"]
    seen = boss.patch(id, body="his own words")["revision"]
    draw(agents, "a.svg", "blue")
    assert boss.refused_patch(id, status="done", if_revision=seen)[1] == "stale_revision"


@pytest.mark.parametrize("replaced", ["brief", "item"])
def test_an_image_in_a_brief_or_an_item_makes_a_decision_stale_but_is_served_by_no_link(
    boss, visitor, minted, replaced
):
    ada, path = minted("ada", "general"), f"projects/general/{replaced}.svg"
    draw(ada, path, "red")
    id = ada.working(body="![](projects/general/brief.svg)")
    ada.patch(id, items=[{"title": "x", "body": "![a](/projects/general/item.svg) ![b](secret.svg)"}])
    seen = boss.patch(id, status="review")
    draw(boss, "secret.svg", "red")
    assert (boss.task(id)["revision"], shown(visitor, seen, path)) == (seen["revision"], 404)
    draw(ada, path, "blue")
    assert boss.refused_patch(id, status="done", if_revision=seen["revision"])[1] == "stale_revision"
