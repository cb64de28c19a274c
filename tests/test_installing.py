"""An installation that lacks the bundled Valkey, as on musl."""

import sys

import pytest

from hub.base.errors import CannotStart
from hub.cli.embedded import choose, installed


def test_without_the_bundled_valkey_a_server_comes_from_path_or_is_asked_for(tmp_path, monkeypatch):
    program, _ = next(installed())
    monkeypatch.setenv("PATH", str(tmp_path))
    with monkeypatch.context() as without_packages:
        without_packages.setattr(sys, "path", [])
        with pytest.raises(CannotStart, match="apk add valkey"):
            choose(tmp_path)
        (tmp_path / "valkey-server").symlink_to(program)
        assert choose(tmp_path) == str(tmp_path / "valkey-server")
