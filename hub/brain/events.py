from hub.access.walls import Wall
from hub.events.kinds import EventKind, PokeShape, Stored

FIELDS = ("file", "author", "bytes", "version", "deleted")


def _is_within(wall: Wall, stored: Stored) -> bool:
    """A project's file is judged by the project's key, since another project may have taken over the folder's name."""
    return stored["key"] in wall.projects if "key" in stored else bool(stored["file"].startswith(wall.folders))


KIND = EventKind(
    types={"knowledge.written": "wrote"},
    view=lambda stored, _: {name: stored[name] for name in FIELDS if name in stored},
    feed_fields=("file", "author", "deleted"),
    poke=PokeShape("knowledge", ("file",), author="author"),
    is_within=_is_within,
)
