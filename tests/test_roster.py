import pytest

from hub.roster.models import VERBS


def notes(client, id):
    return [line["note"] for line in client.task(id)["log"]]


def test_registering_again_keeps_what_is_omitted(hub):
    first = hub.ok("POST", "/api/agents/register", {"name": "ada"})["agent"]
    assert list(first) == ["name", "kind", "capabilities", "registered_at", "last_seen"]
    assert (first["kind"], first["capabilities"]) == ("other", [])

    hub.register("ada", "code", kind="sdk")
    again = hub.ok("POST", "/api/agents/register", {"name": "ada"})["agent"]
    assert (again["kind"], again["capabilities"], again["registered_at"]) == ("sdk", ["code"], first["registered_at"])
    assert hub.register("ada")["capabilities"] == []


@pytest.mark.parametrize("name", ["human", "system", " Human ", "\uff28UMAN", "*"])
def test_reserved_names_cannot_be_registered(hub, boss, name):
    for client in (hub, boss):
        assert client.refused("POST", "/api/agents/register", {"name": name})[:2] == (400, "invalid")


def test_a_heartbeat_takes_each_verb_and_keeps_what_is_omitted(hub):
    hub.register("ada")
    assert [hub.beat("ada", activity=verb)["activity"] for verb in VERBS] == list(VERBS)
    assert len(VERBS) == 8
    hub.beat("ada", note="on the importer", activity=" Editing ")
    agent = hub.beat("ada")
    assert (agent["note"], agent["activity"]) == ("on the importer", "editing")
    assert "note" not in hub.beat("ada", note="")


def test_heartbeat_refusals(hub):
    assert hub.refused("POST", "/api/agents/heartbeat", {"name": "ghost"})[:2] == (404, "not_registered")
    hub.register("ada")
    status, _, error = hub.refused("POST", "/api/agents/heartbeat", {"name": "ada", "activity": "dancing"})
    assert status == 400
    assert "unknown activity" in error


def test_a_fleet_is_cut_and_mended_but_never_refused(hub):
    hub.register("ada")
    fleet = [
        {"label": "é" * 200, "activity": "dancing"},
        {"activity": "idle"},
        "plain",
        {"label": 7, "activity": "IDLE"},
    ]
    assert hub.beat("ada", sub_agents=fleet)["sub_agents"] == [
        {"label": "é" * 80},
        {"label": "plain"},
        {"label": "7", "activity": "idle"},
    ]
    assert len(hub.beat("ada", sub_agents=[{"label": f"v{n}"} for n in range(40)])["sub_agents"]) == 24
    assert "sub_agents" not in hub.beat("ada")


def test_a_fleet_member_is_no_agent_until_it_claims(hub):
    hub.register("ada")
    hub.beat("ada", sub_agents=[{"label": "crew-1"}])
    assert hub.refused("POST", "/api/agents/heartbeat", {"name": "crew-1"})[0] == 404
    hub.working("crew-1")
    assert [agent["name"] for agent in hub.get("/api/agents")["agents"]] == ["ada", "crew-1"]


def test_fleet_changes_are_logged_on_held_missions_only(hub):
    a, b = {"label": "A", "activity": "editing"}, {"label": "B"}
    held, parked = hub.working(), hub.working()
    hub.patch(parked, "ada", status="blocked", note="why?")
    for fleet in ([a, b], [a, b], [b, a], [a, b | {"activity": "thinking"}], [], None):
        hub.beat("ada", sub_agents=fleet)

    assert notes(hub, held)[1:] == [
        "fleet: 2 running - A (editing), B",
        "fleet: 2 running - A (editing), B (thinking)",
        "fleet: 0 - cleared",
    ]
    assert notes(hub, parked)[1:] == ["why?"]


def test_removal_waits_for_live_leases_and_keeps_history(hub):
    id = hub.working("équipe/ada")
    status, _, error = hub.refused("DELETE", "/api/agents/équipe%2Fada")
    assert status == 409
    assert id in error

    done = hub.patch(id, "équipe/ada", status="done")
    assert hub.ok("DELETE", "/api/agents/équipe%2Fada") == {"removed": True}
    assert hub.task(id) == done
    assert hub.refused("DELETE", "/api/agents/équipe%2Fada")[0] == 404
    assert hub.register("équipe/ada")["name"] == "équipe/ada"


def test_an_overdue_lease_does_not_hold_up_removal(hub):
    id = hub.working()
    hub.abandon(id, "ada")
    hub.ok("DELETE", "/api/agents/ada")
    assert hub.task(id)["status"] == "queued"


def test_a_name_is_the_same_however_its_accents_are_composed(hub):
    hub.register("re\u0301dacteur")
    assert hub.beat("r\u00e9dacteur")["name"] == "rédacteur"
