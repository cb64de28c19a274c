from typing import Annotated

from pydantic import Field
from sse_starlette import EventSourceResponse
from starlette.responses import Response

from hub.api.admission import Access
from hub.api.endpoints import Call, Endpoints
from hub.base.errors import Invalid
from hub.base.inputs import Input
from hub.events.fanout import Fanout
from hub.events.kinds import EventKinds
from hub.events.models import EventId
from hub.events.store import Events
from hub.events.watcher import Watcher

endpoints = Endpoints()

# No event has this id, so a watcher that starts from it is told to resync.
NOWHERE = EventId(0, 1)


class Watch(Input):
    types: Annotated[str, Field(max_length=1000)] = ""
    """The event types to send, or patterns such as `task.*`, separated by commas. The default is all."""
    last_event_id: str | None = None
    """Resume after the event with this id. A Last-Event-ID header takes precedence."""
    token: str | None = None
    """A hub token, for a client that cannot set the Authorization header."""


@endpoints.add("GET", "/api/events", gives="text/event-stream", access=Access.WATCHER)
async def watch_events(call: Call, watch: Watch) -> Response:
    """Follow the hub's events, resuming after `Last-Event-ID` if it is given."""
    try:
        types = call.service(EventKinds).matching(watch.types.split(","))
    except ValueError as error:
        raise Invalid("types", str(error)) from None
    cursor = (await call.service(Events).head(call.caller)).newest
    if last_seen := call.request.headers.get("last-event-id") or watch.last_event_id:
        cursor = EventId.parse(last_seen) or NOWHERE
    watcher = Watcher(call.service(Events), cursor, types, call.caller)
    return EventSourceResponse(call.service(Fanout).serve(watcher), ping=0)
