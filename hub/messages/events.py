from hub.events.kinds import EventKind, PokeShape
from hub.messages.models import is_within, message

KIND = EventKind(
    types={"message.posted": "wrote to"},
    view=lambda stored, _: message(stored),
    feed_fields=("id", "from", "to", "for_boss"),
    poke=PokeShape("message", ("id", "from", "to", "task_id"), author="from"),
    is_within=is_within,
)
