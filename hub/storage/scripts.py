"""Joins a Lua file and the modules that it requires into one script, since Redis has no `require`.

`missions/claim` is the file `hub/missions/lua/claim.lua`. A script's first line holds its Redis flags.
"""

import hashlib
import re
from functools import cache, cached_property
from importlib.resources import files

from hub.storage.format import FORMAT

REQUIRE = re.compile(r"require '([a-z_/]+)'")


class Script:
    def __init__(self, name: str, *, shared: bool = False) -> None:
        """Calls to a `shared` script that wait together are served by one run of it."""
        self._flags, self._main = _read(name).split("\n", 1)
        self.name = name
        self.shared = shared
        self.writes = "no-writes" not in self._flags
        self.despite_oom = "allow-oom" in self._flags

    @cached_property
    def source(self) -> str:
        folder = self.name.partition("/")[0]
        kind = folder if folder in ("backup", "migrations", "storage") else "write" if self.writes else "read"
        serve = f"return (require 'storage/call').serve({FORMAT}, '{kind}', {str(self.shared).lower()}, function()"
        modules: dict[str, str] = {}
        body = _link(f"{serve}\n{self._main}end)", modules)
        return "\n".join([self._flags, *modules.values(), body])

    @cached_property
    def sha(self) -> str:
        return hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


def standalone(name: str) -> str:
    """The source of a script that uses no module and is not served through `call.lua`."""
    return _read(name)


@cache
def _read(name: str) -> str:
    subject, file = name.split("/")
    return (files("hub") / subject / "lua" / f"{file}.lua").read_text(encoding="utf-8")


def _link(source: str, modules: dict[str, str]) -> str:
    def define(match: re.Match[str]) -> str:
        variable = match[1].replace("/", "__")
        if variable not in modules:
            module = _link(_read(match[1]), modules)
            modules[variable] = f"local {variable} = (function()\n{module}end)()"
        return variable

    return REQUIRE.sub(define, source)
