"""Joins a Lua file and the modules that it requires into one script, since Redis has no `require`.

`missions/claim` is the file `hub/missions/lua/claim.lua`. A script's first line holds its Redis flags. The comment
below that declares what it takes, and every call is checked against it:

    -- @args access/writer missions/settings      the arguments that these modules declare; they are loaded too
    -- @arg number The mission's number.          one that must be given
    -- @arg retry? A dependency to reopen.        one that may be left out

`require '*/keys'` gives a list of every folder's `keys.lua`.
"""

import hashlib
import re
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from hub.storage.format import FORMAT

REQUIRE = re.compile(r"require '([a-z_*]+/[a-z_0-9]+)'")
ARGUMENT = re.compile(r"^-- @arg (\w+)(\??) \S", re.MULTILINE)
GROUPS = re.compile(r"^-- @args (.+)", re.MULTILINE)
PLACE = re.compile(r"@?user_script:(\d+)")

# `maintenance` scripts run while ordinary ones wait, and `unchecked` ones on any stored format: see `serve.lua`.
Kind = Literal["ordinary", "maintenance", "unchecked"]


class _Line(NamedTuple):
    text: str
    module: str
    number: int


class Script:
    def __init__(self, name: str, *, shared: bool = False, kind: Kind = "ordinary") -> None:
        """If the script is `shared`, calls to it that are waiting at the same moment are served by one run."""
        self._flags = read(name).partition("\n")[0]
        self._kind = kind
        self.name = name
        self.shared = shared
        self.writes = "no-writes" not in self._flags
        self.despite_oom = "allow-oom" in self._flags

    @cached_property
    def source(self) -> str:
        return "\n".join(line.text for line in self._lines)

    @cached_property
    def sha(self) -> str:
        return hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()

    @cached_property
    def _contract(self) -> tuple[frozenset[str], frozenset[str]]:
        declared = arguments_of(self.name)
        return frozenset(declared), frozenset(name for name, is_required in declared.items() if is_required)

    def checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Check a call's arguments, and return those that have a value. A script missing one could stop half way."""
        known, required = self._contract
        # JSON's null is truthy in Lua, so an unset argument is left out.
        given = {name: value for name, value in arguments.items() if value is not None}
        if not (known.issuperset(arguments) and required.issubset(given)):
            unknown, missing = sorted(arguments.keys() - known), sorted(required - given.keys())
            raise TypeError(f"the script {self.name} does not take {unknown}, and lacks {missing}")
        return given

    def located(self, fault: str) -> str:
        """Redis names a line of the joined script. This names the file and line that it came from."""

        def place(match: re.Match[str]) -> str:
            lines = self._lines
            _, module, number = lines[min(int(match[1]), len(lines)) - 1]
            return f"hub/{module.replace('/', '/lua/')}.lua:{number}"

        return PLACE.sub(place, fault)

    @cached_property
    def _lines(self) -> list[_Line]:
        kind = self._kind if self._kind != "ordinary" else "write" if self.writes else "read"
        modules: dict[str, list[_Line]] = {}
        serve = _define("storage/serve", modules)
        flags, *body = _linked(self.name, modules)
        opening = flags._replace(text=f"return {serve}({FORMAT}, '{kind}', {str(self.shared).lower()}, function()")
        required = (line for lines in modules.values() for line in lines)
        return [flags, *required, opening, *body, body[-1]._replace(text="end)")]


@cache
def read(name: str) -> str:
    subject, file = name.split("/")
    return (files("hub") / subject / "lua" / f"{file}.lua").read_text(encoding="utf-8")


def groups_of(name: str) -> list[str]:
    return " ".join(GROUPS.findall(read(name))).split()


def arguments_of(name: str) -> dict[str, bool]:
    """What a script or a module takes, and whether each must be given."""
    inherited = {argument: must for group in groups_of(name) for argument, must in arguments_of(group).items()}
    return inherited | {argument: not mark for argument, mark in ARGUMENT.findall(read(name))}


def _linked(name: str, modules: dict[str, list[_Line]]) -> list[_Line]:
    """A file's lines, with a variable in place of each `require`. What it requires is added to `modules`."""
    for group in groups_of(name):
        _define(group, modules)
    text = REQUIRE.sub(lambda match: _define(match[1], modules), read(name))
    return [_Line(line, name, number) for number, line in enumerate(text.splitlines(), 1)]


def _define(name: str, modules: dict[str, list[_Line]]) -> str:
    """Returns the Lua expression for a module."""
    subject, file = name.split("/")
    if subject == "*":
        folders = sorted(each.name for each in files("hub").iterdir() if (each / "lua" / f"{file}.lua").is_file())
        return "{" + ", ".join(_define(f"{folder}/{file}", modules) for folder in folders) + "}"
    variable = f"{subject}__{file}"
    if name not in modules:
        lines = _linked(name, modules)
        modules[name] = [_Line(f"local {variable} = (function()", name, 1), *lines, lines[-1]._replace(text="end)()")]
    return variable
