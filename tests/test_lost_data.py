"""When Redis comes back empty, the hub says so and waits for a restore."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.harness.browsing import open_page
from tests.harness.waiting import until
from tests.test_backup import done


def restart_empty(redis, folder):
    redis.stop()
    shutil.rmtree(folder / "redis/appendonlydir")
    redis.start()
    redis.ready()


def is_closed(client):
    return client.call("POST", "/api/tasks/claim", {"agent": "ada"}).json()["code"] == "data_lost"


@pytest.mark.parametrize("lose", [restart_empty, lambda redis, _: redis.client.flushall()], ids=["restart", "flush"])
def test_the_loss_is_loud_and_a_live_fleet_does_not_block_the_restore(own_site, tmp_path, lose):
    replica = own_site.replica()
    own_site.sweeper()
    boss = own_site.boss(replica)
    boss.create("kept")
    boss.write("a.md", "exported")
    done(own_site.command("export", tmp_path / "export"))
    boss.write("b.md", "written since")
    boss.sweep()

    lose(own_site.redis, own_site.folder)
    until(lambda: is_closed(boss))
    for client in (boss, own_site.boss(own_site.replica())):
        for method, path in [("GET", "/ready"), ("GET", "/api/tasks"), ("POST", "/api/tasks?title=x")]:
            reply = client.call(method, path)
            assert (reply.status_code, "bureau import" in reply.json()["error"]) == (503, True)
    assert boss.metric("bureau_data_lost") == 1
    assert replica.output.count('"level":"error"') == 1
    assert "lost" in own_site.command("export", tmp_path / "nothing").stderr

    done(own_site.command("import", tmp_path / "export"))
    assert (boss.claim("ada")["title"], boss.metric("bureau_data_lost")) == ("kept", 0)
    until(lambda: boss.call("GET", "/api/knowledge?file=b.md").is_success)
    own_site.redis.client.client_kill_filter(_type="normal")
    until(lambda: boss.call("GET", "/ready").is_success)


def test_the_hub_opens_by_itself_when_redis_gets_its_own_files_back(own_site):
    redis, files = own_site.redis, own_site.folder / "redis/appendonlydir"
    old = own_site.boss(own_site.replica())
    old.create("kept")
    shutil.copytree(files, aside := own_site.folder / "aside")
    restart_empty(redis, own_site.folder)
    until(lambda: is_closed(old))
    new = own_site.boss(own_site.replica())
    assert is_closed(new)

    redis.stop()
    shutil.rmtree(files)
    aside.rename(files)
    redis.start()
    for client in (old, new):
        until(lambda client=client: client.call("GET", "/api/tasks/t-1").is_success)


def test_the_loss_is_noticed_even_if_a_new_replica_came_first(own_site, tmp_path):
    old = own_site.boss(own_site.replica())
    old.create("kept")
    done(own_site.command("export", tmp_path / "export"))
    restart_empty(own_site.redis, own_site.folder)
    new = own_site.boss(own_site.replica())
    new.create("filed into the void")
    until(lambda: is_closed(old))
    assert is_closed(new)

    assert "--replace" in own_site.command("import", tmp_path / "export").stderr
    done(own_site.command("import", "--replace", tmp_path / "export"))
    assert [old.task("t-1")["title"], new.task("t-1")["title"]] == ["kept", "kept"]


def test_agents_that_have_polled_do_not_make_a_hub_too_full_to_import_into(own_site, tmp_path):
    boss = own_site.boss(own_site.replica())
    done(own_site.command("export", tmp_path / "export"))
    assert boss.try_claim("ada") == "queue_empty"
    done(own_site.command("import", tmp_path / "export"))


def test_only_the_boss_starts_over_and_the_next_loss_is_noticed_too(own_site, browser):
    replica = own_site.replica()
    boss = own_site.boss(replica)
    assert boss.refused("POST", "/api/hub/start-over")[1] == "nothing_lost"
    page = open_page(browser, boss)
    for start_over in (lambda: boss.ok("POST", "/api/hub/start-over"), lambda: done(own_site.command("start-over"))):
        boss.create()
        own_site.redis.client.flushall()
        assert is_closed(boss)
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("Redis has lost the hub's data")
        assert own_site.client(replica).call("POST", "/api/hub/start-over").status_code == 403
        start_over()
        assert boss.ids() == []
        page = open_page(browser, boss)
