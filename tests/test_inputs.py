import http.client
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hub.app import ENDPOINTS

KIB_256 = "é" * (128 * 1024)


def test_what_has_one_meaning_is_accepted(agents):
    task = agents.create(" Title ", priority=" 2 ", gate="BOSS ", body=None, project=None, created_by="ada")
    assert (task["title"], task["priority"], task["gate"], task["body"]) == ("Title", 2, "boss", "")
    assert agents.claim("ada", lease_minutes="0.5")["log"][0]["note"] == "claimed (lease 0.5m)"

    artifacts = ["https://example.com/b", {"label": "C", "url": "c.png"}]
    task = agents.patch("t-1", " ada ", status=" In_Progress", priority=1.0, artifact="a.png", artifacts=artifacts)
    assert (task["status"], task["priority"]) == ("in_progress", 1)
    assert [(artifact["by"], artifact["label"], artifact["url"]) for artifact in task["artifacts"]] == [
        ("ada", None, "a.png"),
        ("ada", None, "https://example.com/b"),
        ("ada", "C", "c.png"),
    ]
    assert "items" not in agents.patch("t-1", "ada", items=[], verdicts=[], artifacts=[])


def test_a_body_is_json_whatever_it_is_called(agents):
    form = {"content-type": "application/x-www-form-urlencoded"}
    reply = agents.http.post("/api/tasks/", content='\ufeff{"title": "Été"}\r\n'.encode(), headers=form)
    assert reply.json()["task"]["title"] == "Été"
    assert agents.http.patch("/api/tasks/t-1").json()["task"]["log"][0]["note"] == "updated"


def test_text_comes_back_as_it_was_sent(agents):
    text = 'a\x00b "c" \\ / </script> %s \r\n\t 🧠 \u2028 {"x": []} !'
    id = agents.create(text, body=text)["id"]
    task = agents.patch(id, "ada", note=text, items=[{"title": text, "body": text}], artifact=text)
    texts = [task["title"], task["body"], task["log"][0]["note"], task["items"][0]["body"], task["artifacts"][0]["url"]]
    assert texts == [text] * 5


def test_unknown_fields_are_named_and_do_nothing(agents):
    reply = agents.ok("POST", "/api/tasks", {"title": "x", "status": "done", "strict": False})
    assert (reply["task"]["status"], reply["ignored"]) == ("queued", ["status", "strict"])
    change = {"notes": "x", "artifact": {"url": "u", "by": "human"}, "items": [{"title": "t", "verdict": "approved"}]}
    reply = agents.ok("PATCH", "/api/tasks/t-1", change)
    assert reply["ignored"] == ["notes", "artifact.by", "items[0].verdict"]
    assert (reply["task"]["artifacts"][0]["by"], reply["task"]["items"][0]["verdict"]) == ("unknown", "proposed")
    assert agents.get("/api/tasks", stauts="done")["ignored"] == ["stauts"]


@pytest.mark.parametrize(
    ("change", "field", "says"),
    [
        ({"status": "finished"}, "status", "'done'"),
        ({"gate": "nobody"}, "gate", "'critic'"),
        ({"priority": "high"}, "priority", "integer"),
        ({"priority": 2.5}, "priority", "integer"),
        ({"priority": True}, "priority", "number"),
        ({"priority": 1001}, "priority", "-1000 to 1000"),
        ({"lease_minutes": 0}, "lease_minutes", "more than 0"),
        ({"lease_minutes": "nan"}, "lease_minutes", "more than 0"),
        ({"lease_minutes": 43_201}, "lease_minutes", "30 days"),
        ({"title": " "}, "title", "at least 1"),
        ({"title": "x" * 501}, "title", "500"),
        ({"body": {"steps": []}}, "body", "string"),
        ({"body": KIB_256 + "x"}, "body", "256 KiB"),
        ({"note": KIB_256 + "x"}, "note", "256 KiB"),
        ({"agent": "x" * 101}, "agent", "100"),
        ({"agent": "ada\nhuman"}, "agent", "one line"),
        ({"artifact": {"label": "no url"}}, "artifact.url", "required"),
        ({"artifact": 7}, "artifact", "object"),
        ({"artifacts": ["a"] * 1001}, "artifacts", "1000"),
        ({"items": {"title": "x"}}, "items", "list"),
        ({"items": [{"title": "x"}, {"body": "y"}]}, "items[1].title", "required"),
        ({"items": [{"title": "x"}] * 501}, "items", "500"),
        ({"verdicts": [{"id": "i1", "verdict": "ok"}]}, "verdicts[0].verdict", "'approved'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_field_and_changes_nothing(agents, change, field, says):
    id = agents.working()
    status, code, error = agents.refused_patch(id, **{"agent": "ada", "note": "valid", "status": "done"} | change)
    assert (status, code, error.split(": ")[0]) == (400, "invalid", field)
    assert says in error


@pytest.mark.parametrize(
    "body",
    [b"{", b"title=x", b"[]", b'{"title": "\\ud800"}', b'{"title": "\xe9"}', b'{"title": NaN}', b"[" * 100_000],
    ids=range(7),
)
def test_a_broken_body_is_refused(agents, body):
    status, _, error = agents.refused("POST", "/api/tasks", content=body)
    assert (status, error.split(":")[0]) == (400, "body")


def test_the_limits_themselves_are_accepted_and_hold_across_calls(agents):
    id = agents.create("é" * 500, body=KIB_256, priority=-1000)["id"]
    agents.patch(id, "x" * 100, note=KIB_256, items=[{"title": "x"}] * 500, artifacts=["a"] * 1000)
    assert "500 items" in agents.refused_patch(id, "ada", note="x", items=[{"title": "x"}])[2]
    assert "1000 artifacts" in agents.refused_patch(id, "ada", note="x", artifact="a")[2]


def test_a_missions_items_have_a_limit_in_bytes(agents):
    id = agents.create()["id"]
    items = [{"title": "x", "body": "x" * 250_000}] * 20
    agents.patch(id, "ada", items=items)
    assert "8 MiB" in agents.refused_patch(id, "ada", items=items)[2]


def test_an_oversized_request_is_refused_before_it_is_sent(site, agents):
    connection = http.client.HTTPConnection("127.0.0.1", site.strict.port, timeout=10)
    connection.request("POST", "/api/tasks", None, {"authorization": f"Bearer {agents.token}", "content-length": 10**9})
    reply = connection.getresponse()
    assert (reply.status, "8 MiB" in json.load(reply)["error"]) == (413, True)
    connection.close()

    chunks = (b" " * 2**20 for _ in range(9))
    assert agents.http.post("/api/tasks", content=chunks).status_code == 413


def test_only_so_many_unknown_fields_are_named(agents):
    unknown = {"k" * 1_000_000: 1} | {f"k{number}": 1 for number in range(1000)}
    ignored = agents.ok("POST", "/api/tasks", {"title": "x"} | unknown)["ignored"]
    assert (len(ignored), ignored[0], ignored[-1]) == (101, "k" * 100, "and 901 more")


def test_values_are_limited_but_brackets_and_commas_in_text_are_not(agents):
    assert agents.ok("POST", "/api/tasks", {"title": "x", "a": [[]] * 24_000})["ignored"] == ["a"]
    for junk in ([[]] * 25_001, [""] * 200_000, ["\\", 0, '"', 0] * 13_000):
        assert "50,000 JSON values" in agents.refused("POST", "/api/tasks", {"title": "x", "a": junk})[2]
    text = '[{",\\' * 50_000 + "\\"
    id = agents.create(body=text)["id"]
    agents.patch(id, "ada", items=[{"title": "[,]", "body": text[-5000:]}] * 500)
    assert agents.task(id)["body"] == text


def test_a_huge_string_is_refused_before_it_is_taken_apart(agents):
    id, huge = agents.working(), "a," * 200_000
    assert agents.refused_patch(id, "ada", depends_on=huge)[2] == "depends_on: is over the limit of 256 KiB"
    assert agents.refused_patch(id, "ada", items=[{"title": huge}])[2] == "items[0].title: is over the limit of 256 KiB"


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=8)
    | st.sampled_from(["ada", "human", "t-1", "i1", "general", "review", "done", "approved", "critic", "1", "a.md"]),
    lambda values: (
        st.lists(values, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "title", "url", "verdict", "label"]), values, max_size=3)
    ),
    max_leaves=4,
)


@settings(max_examples=600, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_input_is_a_500(boss, data):
    if not boss.ids(limit=1):
        boss.working()
    calls = [endpoint for endpoint in ENDPOINTS if not isinstance(endpoint.gives, str) and endpoint.takes.model_fields]
    endpoint = data.draw(st.sampled_from(calls))
    names = [field.alias or name for name, field in endpoint.takes.model_fields.items()]
    fields = data.draw(st.dictionaries(st.sampled_from(names), VALUES, max_size=4))
    path = endpoint.path.replace("{id}", "general" if "projects" in endpoint.path else "t-1")
    if endpoint.method == "GET":
        reply = boss.call("GET", path, params={name: str(value) for name, value in fields.items()})
    else:
        reply = boss.call(endpoint.method, path, fields)
    assert reply.status_code < 500, reply.text
