from typing import NotRequired

from typing_extensions import TypedDict

from hub.api.endpoints import Call, Endpoints, Reply
from hub.messages.models import Inbox, Message, Messages, NewMessage

endpoints = Endpoints()


class OneMessage(TypedDict):
    message: Message
    warning: NotRequired[str]


@endpoints.add("POST", "/api/messages", gives=OneMessage)
async def post_message(call: Call, new: NewMessage) -> Reply:
    """Send a message to one agent, or to everyone."""
    message, warning = await call.stores.mail.post(call.caller, new)
    return {"message": message, **warning}


@endpoints.add("GET", "/api/messages", gives=Messages)
@endpoints.add("POST", "/api/messages/inbox", gives=Messages)
async def read_messages(call: Call, inbox: Inbox) -> Reply:
    """Read the messages to a name, from it, or to everyone."""
    return dict(await call.stores.mail.read(call.caller, inbox))
