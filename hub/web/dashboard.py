"""The dashboard, the office and the boardroom are one page, which is a client of the public API."""

from typing import Annotated

from pydantic import AfterValidator
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from typing_extensions import TypedDict

from hub.api.endpoints import Call, Endpoints, Reply
from hub.inputs import TEXT_LIMIT, Input, at_most
from hub.web.pages import POLICY, markdown, page

PATHS = (
    *("/", "/board", "/missions/{id}", "/roster", "/projects", "/messages", "/brain", "/feed", "/pokes", "/tokens"),
    *("/office", "/boardroom"),
)

endpoints = Endpoints()


def _not_too_much(texts: list[str]) -> list[str]:
    if sum(map(len, texts)) > TEXT_LIMIT:
        raise ValueError(f"together are over the limit of {TEXT_LIMIT:,} characters")
    return texts


class Texts(Input):
    texts: Annotated[list[str], at_most(1000), AfterValidator(_not_too_much)]


class Rendered(TypedDict):
    html: list[str]


@endpoints.add("POST", "/api/markdown", gives=Rendered)
async def render_markdown(call: Call, given: Texts) -> Reply:
    """Render markdown as the hub's pages do, with no script, no raw HTML and no image."""
    return {"html": await run_in_threadpool(lambda: [str(markdown(text)) for text in given.texts])}


async def shell(request: Request) -> Response:
    response = page("app")
    response.headers["content-security-policy"] = f"{POLICY}; script-src 'self'; connect-src 'self'"
    # With no-referrer, some browsers would not name our own origin on a write.
    response.headers["referrer-policy"] = "same-origin"
    return response


routes = [Route(path, shell) for path in PATHS]
