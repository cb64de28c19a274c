from hub.access.callers import Caller
from hub.events.kinds import EventKind, PokeShape, Stored


def _revokes_it(type: str, stored: Stored, caller: Caller) -> bool:
    return type == "token.revoked" and caller.grant is not None and caller.grant.id == stored["id"]


KIND = EventKind(
    types={
        "token.created": "minted a token for",
        "token.changed": "changed a token of",
        "token.revoked": "revoked a token of",
    },
    view=lambda stored, _: {"id": stored["id"], "agent": stored["agent"]},
    feed_fields=("id", "agent"),
    poke=PokeShape("record", ("id", "agent")),
    is_within=None,
    ends_stream=_revokes_it,
)
