"""A process that cannot work says why in one line, and stops."""

import socket

import pytest

from tests.harness.processes import bureau_process
from tests.harness.site import Site


def last_words(name, **settings):
    with bureau_process(name, **settings) as process:
        assert process.wait() == 1
        (line,) = process.output.splitlines()
    return line


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("hub", "PORT", "eighty"),
        ("hub", "HOST", "http://127.0.0.1"),
        ("hub", "BUREAU_REDIS_URL", "localhost:6379"),
        ("hub", "BUREAU_REDIS_URL", "redis://:sec/ret@127.0.0.1"),
        ("hub", "BUREAU_PUBLIC_URL", "bureau.example.com"),
        ("hub", "BUREAU_BOSS_TOKEN", "agents-token-of-the-tests"),
        ("sweeper", "BUREAU_REDIS_URL", ""),
        ("sweeper", "BUREAU_SWEEP_MS", "0"),
        ("sweeper", "BUREAU_RESERVATION_TTL_MIN", "nan"),
    ],
)
def test_a_bad_setting(site, name, setting, value):
    line = last_words(name, **site.settings | {setting: value})
    assert line.startswith(f"{name}: {setting}")
    assert "sec" not in line


def test_no_token(site):
    assert "BUREAU_TOKEN" in last_words("hub", BUREAU_REDIS_URL=site.redis.url)


def test_a_busy_port(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in last_words("hub", **site.settings, PORT=taken.getsockname()[1])


def test_a_token_saved_with_its_newline_still_matches(own_site):
    assert own_site.client(own_site.replica(BUREAU_TOKEN="saved\n"), "saved").ids() == []


def test_a_redis_that_evicts(own_site):
    own_site.redis.client.config_set("maxmemory-policy", "volatile-lru")
    assert "noeviction" in last_words("hub", **own_site.settings)


def test_a_stored_format_from_the_future(own_site):
    own_site.redis.client.set("{bureau}:format", 99)
    assert "format 99" in last_words("sweeper", **own_site.settings)
    assert own_site.redis.client.keys() == ["{bureau}:format"]


def test_a_redis_with_a_password_and_no_config_command(tmp_path):
    with Site(tmp_path, "--requirepass", "right", "--rename-command", "CONFIG", "") as site:
        url = site.redis.url.replace("//", "//:{}@")
        assert "credentials" in last_words("hub", **site.settings | {"BUREAU_REDIS_URL": url.format("wrong")})
        assert site.client(site.replica(BUREAU_REDIS_URL=url.format("right"))).create()["id"] == "t-1"
