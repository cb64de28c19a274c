import json

import pytest

from tests.harness.client import Client
from tests.test_mcp import Door


def test_a_token_is_shown_once_and_stored_hashed(site, boss, agents, shared):
    wanted = {"agent": "ada", "projects": "general", "roles": ["Critic"]}
    minted = boss.ok("POST", "/api/tokens", wanted, key="k")
    assert boss.ok("POST", "/api/tokens", wanted, key="k") == minted
    secrets = minted.pop("token"), minted.pop("mcp_url").rpartition("/")[2]
    assert (boss.get("/api/tokens"), minted["projects"], minted["roles"]) == (
        {"tokens": [minted]},
        ["general"],
        ["critic"],
    )
    stored = b"".join(path.read_bytes() for path in (site.folder / "redis").rglob("*.aof"))
    assert (b"k-1" in stored, any(secret.encode() in stored for secret in secrets)) == (True, False)

    assert agents.refused("POST", "/api/tokens", wanted)[0] == 403
    assert shared.refused("POST", "/api/tokens", wanted)[1] == "shared_mode"
    for wrong in (
        {"agent": "Human"},
        {"projects": []},
        {"projects": ["*", "general"]},
        {"projects": ["x"]},
        {"roles": "boss"},
    ):
        assert boss.refused("POST", "/api/tokens", wanted | wrong)[0] == 400


CALLS = [
    ("/api/agents/register", "name", {}),
    ("/api/agents/heartbeat", "name", {}),
    ("/api/tasks", "created_by", {"title": "x"}),
    ("/api/tasks/claim", "agent", {}),
    ("/api/messages", "from", {"body": "x"}),
    ("/api/knowledge", "author", {"file": "a.md", "content": "x"}),
]


def test_it_acts_only_as_its_agent_and_nobody_else_does(agents, minted):
    ada = minted("ada")
    agents.register("bob")
    for path, field, body in CALLS:
        for client, name in [(ada, "bob"), (agents, "ada"), (agents, " ada ")]:
            assert client.refused("POST", path, body | {field: name})[0] == 403
        ada.ok("POST", path, body | {field: "ada"})
    assert ada.patch("t-1", note="no name given")["log"][-1]["by"] == "ada"
    for agent in ("ada", None):
        assert agents.refused_patch("t-1", agent, status="done")[0] == 403
    assert [agents.refused("DELETE", "/api/agents/ada")[0], ada.refused("DELETE", "/api/agents/bob")[0]] == [403, 403]
    assert Door(agents).call("update_mission", id="t-1", agent="ada", status="done")["code"] == "forbidden"


def test_it_has_only_the_roles_that_it_was_minted_with(minted):
    ada, cy = minted("ada"), minted("cy", roles=["critic"])
    assert ada.register("ada", "code", "lead", "critic")["capabilities"] == ["code"]
    id = ada.working()
    assert ada.refused_patch(id, status="review")[1] == "gate"
    assert "review_links" not in cy.patch(id, status="review")


def test_it_has_an_mcp_address_of_its_own(agents, boss, minted):
    ada = minted("ada")
    door = Door(ada)
    assert (door.url != Door(agents).url, door.call("whoami")["agent"]) == (True, "ada")
    assert door.call("create_mission", title="x", created_by="bob")["code"] == "forbidden"
    with Client(ada.url, "bureau_" + door.url.rpartition("/")[2]) as misused:
        assert misused.call("GET", "/api/tasks").status_code == 401
    boss.ok("DELETE", "/api/tokens/k-1")
    assert door.post({"id": 1, "method": "tools/list"}).status_code == 404


def test_revoking_takes_effect_on_every_replica_and_ends_its_streams(own_site):
    own_site.wipe()
    old_address = own_site.client(own_site.replica()).get("/api/mcp")["url"].rpartition("/")[2]
    own_site.settings["BUREAU_TOKEN"] = ""
    first, second = own_site.replicas(2)
    made = json.loads(own_site.command("token", "create", "ada", "--project", "*").stdout)
    ada, boss = own_site.client(second, made["token"]), own_site.boss(first)
    assert boss.call("POST", f"/mcp/{old_address}").status_code == 404
    assert '"agent": "ada"' in own_site.command("token", "list").stdout

    with ada.watch() as watch:
        boss.mint("bob")
        ada.create()
        assert own_site.command("token", "revoke", made["id"]).returncode == 0
        boss.create()
        assert watch.next()[1]["id"] == "t-1"
        with pytest.raises(EOFError):
            watch.next()
    assert ada.call("GET", "/api/tasks").status_code == 401
    assert [token["agent"] for token in boss.get("/api/tokens")["tokens"]] == ["bob"]


def test_a_token_need_not_name_itself_or_its_only_project(boss, agents, minted):
    for id in ("site", "shop"):
        boss.project(id)
    ada = minted("ada", "site")
    assert (ada.register(None)["name"], ada.beat(None)["name"], ada.create()["project"]) == ("ada", "ada", "site")
    assert ada.ok("POST", "/api/v1/rooms", {"topic": "x"})["room"]["project"] == "site"
    assert minted("bob", "site", "general").create()["project"] == "general"
    error = minted("cy", "site", "shop").refused("POST", "/api/tasks", {"title": "x"})[2]
    assert error == "project: is required; this token sees shop, site"
    for client in (boss, agents):
        for path in ("/api/agents/register", "/api/agents/heartbeat"):
            assert client.refused("POST", path, {})[2].startswith("name: is required")
