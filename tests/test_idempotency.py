from concurrent.futures import ThreadPoolExecutor

from tests.harness.waiting import until


def test_every_write_is_done_once_and_answered_the_same(boss):
    for number, (method, path, body) in enumerate(
        [
            ("POST", "/api/agents/register", {"name": "ada"}),
            ("POST", "/api/projects", {"label": "site", "repo": "https://git.example.com/site"}),
            ("PATCH", "/api/projects/site", {"capacity": 2}),
            ("POST", "/api/tasks", {"title": "x", "project": "site"}),
            ("POST", "/api/tasks/claim", {"agent": "ada"}),
            ("POST", "/api/agents/heartbeat", {"name": "ada", "sub_agents": ["crew"]}),
            ("PATCH", "/api/tasks/t-1", {"status": "review", "items": [{"title": "x"}], "artifact": "a"}),
            ("PATCH", "/api/tasks/t-1", {"status": "done"}),
            ("POST", "/api/projects/rename", {"from": "site", "to": "web"}),
            ("POST", "/api/messages", {"body": "x"}),
            ("DELETE", "/api/projects/web", None),
            ("DELETE", "/api/agents/ada", None),
        ]
    ):
        first = boss.ok(method, path, body, key=f"key-{number}")
        after_first = boss.snapshot()
        assert boss.ok(method, path, body, key=f"key-{number}") == first, path
        assert boss.snapshot() == after_first, path


def test_a_replayed_claim_shows_its_own_lease_not_a_later_one(agents):
    agents.create()
    agents.create()
    first = agents.ok("POST", "/api/tasks/claim", {"agent": "ada"}, key="k")
    agents.abandon("t-1", "ada")
    agents.claim("bob", "t-1")
    assert agents.ok("POST", "/api/tasks/claim", {"agent": "ada"}, key="k") == first


def test_another_request_under_the_same_key_is_422(agents):
    agents.ok("POST", "/api/tasks", {"title": "x", "priority": 1}, key="k")
    assert agents.ok("POST", "/api/tasks", {"priority": "1", "title": "x"}, key="k")["task"]["id"] == "t-1"
    assert agents.refused("POST", "/api/tasks", {"title": "y"}, key="k")[:2] == (422, "idempotency_key_reused")
    assert agents.refused("PATCH", "/api/tasks/t-1", {"title": "x", "priority": 1}, key="k")[0] == 422
    assert agents.refused("POST", "/api/tasks", {"title": "y"}, key="k" * 256)[0] == 400


def test_a_key_belongs_to_one_credential_and_one_agent(agents, boss):
    calls = [(agents, "ada"), (agents, "bob"), (boss, "ada")]
    made = [client.ok("POST", "/api/tasks", {"title": "x", "created_by": name}, key="k") for client, name in calls]
    assert [reply["task"]["id"] for reply in made] == ["t-1", "t-2", "t-3"]


def test_a_refusal_is_not_remembered(agents):
    assert agents.call("POST", "/api/tasks/claim", {"agent": "ada"}, key="k").status_code == 409
    agents.create()
    assert agents.ok("POST", "/api/tasks/claim", {"agent": "ada"}, key="k")["task"]["id"] == "t-1"


def test_what_is_remembered_is_small_and_holds_no_secret(site, boss):
    boss.ok("POST", "/api/tasks", {"title": "x", "body": "x" * 200_000}, key="a")
    task = boss.ok("PATCH", "/api/tasks/t-1", {"status": "blocked", "note": "x" * 200_000}, key="b")["task"]
    memos = site.redis.client.mget(site.redis.client.keys("{bureau}:once:*"))
    assert len(memos) == 2
    for memo in memos:
        assert len(memo) < 1000
        assert task["view_token"] not in memo
        assert task["answer_link"]["token"] not in memo


def test_a_key_holds_across_replicas_until_it_expires(own_site):
    clients = [own_site.client(replica) for replica in own_site.replicas(2)]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda n: clients[n % 2].ok("POST", "/api/tasks", {"title": "x"}, key="k"), range(32))
        assert {reply["task"]["id"] for reply in replies} == {"t-1"}

    forgetful = own_site.client(own_site.replica(BUREAU_IDEMPOTENCY_TTL_MIN=0.001))
    until(lambda: forgetful.ok("POST", "/api/tasks", {"title": "x"}, key="brief")["task"]["id"] == "t-3")
