from hub.events.kinds import EventKind, PokeShape

KIND = EventKind(
    types={"hub.changed": "paused or resumed the hub"},
    view=lambda stored, _: {"paused": stored["paused"], "by": "human"},
    feed_fields=("paused", "by"),
    poke=PokeShape("record", ("paused",)),
    is_within=lambda _wall, _stored: True,
    feed_note=lambda stored: "paused" if stored["paused"] else "resumed",
)
