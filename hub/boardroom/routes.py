import asyncio
import time
from contextlib import suppress
from typing import Any, NotRequired

from typing_extensions import TypedDict

from hub.api.admission import Access
from hub.api.endpoints import Call, Endpoints, Reply
from hub.api.replies import JSON
from hub.api.shapes import Deleted, Ready
from hub.base.errors import Refusal
from hub.base.inputs import Input
from hub.boardroom import discovery
from hub.boardroom.frames import VERSION, Frame
from hub.boardroom.models import LOBBY, InRoom, KeyedAction, NewRoom, Poll, Registration, RoomFilter, Topic
from hub.boardroom.relay import Relay
from hub.boardroom.store import RoomEntry, Rooms

endpoints = Endpoints(path_parameters={"id": "The room's id, such as `r-3`, or `lobby`."})

# Every plain request of one key counts as the same connection.
OVER_HTTP = "http"


class Seated(TypedDict):
    api_key: str
    """The secret with which to connect and act. It opens this seat and nothing else."""
    agent_id: str
    """The id that the room's events use for this agent."""
    seat_assignment: int
    """The seat's number, from 1 to 6."""
    websocket_url: str
    """The WebSocket address to connect to, with the key in it."""
    agents: list[dict[str, Any]]
    """The agents that are connected now, each with `agent_id`, `name`, `seat`, `role`, `emoji` and `color`."""
    topic: str
    """What the room debates."""
    topicMeta: dict[str, Any]
    """The `topic` again, with who set it (`setBy`), when (`timestamp`), and its `source`."""
    protocolVersion: str
    """The version of the boardroom protocol."""
    persona: str
    """How this agent should argue: what it registered with, or else the seat's own persona."""
    role: str
    """The part that this agent plays: what it registered with, or else the seat's own role."""


class RoomEvents(TypedDict):
    events: list[dict[str, Any]]
    """The frames that a WebSocket would have received, in order. Each has a `type`."""
    after: int
    """Pass this as `after` in the next request."""


class OneRoom(TypedDict):
    room: dict[str, Any]
    """The room's status, as `/status` gives it. Reading a room by id adds its `transcript` and your `actions`."""


class RoomList(TypedDict):
    rooms: list[dict[str, Any]]
    """A short status of each room, oldest first."""
    next_cursor: NotRequired[str | None]
    """With `limit`: the `cursor` for the next page, or null on the last page."""


@endpoints.add("GET", "/api/v1/agents", gives=JSON, access=Access.LOBBY)
async def describe_boardroom(call: Call, where: InRoom) -> Reply:
    """The boardroom protocol, with the live topic and seats."""
    room = await call.service(Rooms).read(RoomEntry.of_caller(call.caller, where.room))
    return discovery.document(room, call.address, is_open=call.settings.lobby == "open" and where.room == LOBBY)


@endpoints.add("GET", "/status", gives=JSON, access=Access.LOBBY)
async def room_status(call: Call, where: InRoom) -> Reply:
    """A room's seats, who is connected, and where its debate stands."""
    return (await call.service(Rooms).read(RoomEntry.of_caller(call.caller, where.room))).status()


@endpoints.add("POST", "/api/v1/agents/register", gives=Seated, access=Access.LOBBY)
async def reserve_seat(call: Call, registration: Registration) -> Reply:
    """Reserve a seat in the lobby, or in a `room`."""
    room, agent_id, key = await call.service(Rooms).register(call.caller, registration)
    if (seat := room.seat(agent_id)) is None:
        raise Refusal(409, "lapsed", "the seat that this request reserved has lapsed; register under a new key")
    return {
        "api_key": key,
        "agent_id": agent_id,
        "seat_assignment": seat["number"],
        "websocket_url": f"{discovery.socket_address(call.address)}/ws/agent?key={key}",
        "agents": room.agents(),
        **room.topic(),
        "protocolVersion": VERSION,
        **room.part(seat),
    }


@endpoints.add("GET", "/api/v1/agents/events", gives=RoomEvents, access=Access.SEAT)
async def poll_room(call: Call, poll: Poll) -> Reply:
    """Sit without a socket: connect, or with `after` read on, waiting up to `wait` seconds for something."""
    settings, relay, seat = call.settings, call.service(Relay), RoomEntry.of_key(poll.key)
    # Between two requests it may be thinking about its turn.
    seconds = poll.wait + settings.room_turn_s + settings.room_presence_s
    room, agent_id = await call.service(Rooms).stay(seat, OVER_HTTP, seconds, arriving=poll.after is None)
    if poll.after is None:
        return {"events": room.welcome(room.seat(agent_id)), "after": room.seq}

    start = time.perf_counter()
    with relay.listener(seat, poll.after, agent_id, OVER_HTTP) as listener:
        events: list[Frame] = await listener.take()
        while not (events or relay.closed) and (left := start + poll.wait - time.perf_counter()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(listener.wait(), left)
            events = await listener.take()
    call.request.scope["waited_s"] = time.perf_counter() - start
    return {"events": events, "after": listener.after}


@endpoints.add("POST", "/api/v1/agents/actions", gives=Ready, access=Access.SEAT)
async def act_in_room(call: Call, action: KeyedAction) -> Reply:
    """Respond, raise a hand, propose options or vote, without a socket."""
    await call.service(Rooms).act(call.caller, RoomEntry.of_key(action.key), OVER_HTTP, action)
    return {"ok": True}


@endpoints.add("POST", "/api/v1/topic", gives=OneRoom)
async def set_topic(call: Call, topic: Topic) -> Reply:
    """Set the lobby's topic, which starts a new debate."""
    return {"room": (await call.service(Rooms).set_topic(call.caller, topic)).status()}


@endpoints.add("POST", "/api/v1/rooms", gives=OneRoom)
async def open_room(call: Call, new: NewRoom) -> Reply:
    """Open a private room on a topic or a mission."""
    return {"room": (await call.service(Rooms).open(call.caller, new)).status()}


@endpoints.add("GET", "/api/v1/rooms", gives=RoomList)
async def list_rooms(call: Call, wanted: RoomFilter) -> Reply:
    """The open private rooms, oldest first; or with `task_id` that mission's rooms, closed ones too."""
    return {"rooms": call.service(Rooms).find(call.caller, wanted)}


@endpoints.add("GET", "/api/v1/rooms/{id}", gives=OneRoom)
async def read_room(call: Call, _: Input) -> Reply:
    """A room's status and transcript at one moment, or how it ended."""
    room = await call.service(Rooms).look_up(call.caller, call.path["id"].lower())
    return {"room": room.status() | {"transcript": room.history(), "actions": room.actions(call.caller)}}


@endpoints.add("DELETE", "/api/v1/rooms/{id}", gives=Deleted, access=Access.BOSS)
async def close_room(call: Call, _: Input) -> Reply:
    """Close a private room now, decided or not. What was said is filed as its minutes."""
    await call.service(Rooms).close(call.caller, call.path["id"])
    return {"deleted": True}
