from functools import cache

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from hub.access import routes as access
from hub.api import openapi
from hub.api import routes as api
from hub.api.edge import edge
from hub.api.replies import json_response
from hub.boardroom import routes as boardroom
from hub.boardroom import sockets
from hub.brain import routes as brain
from hub.events import routes as events
from hub.mcp import routes as mcp
from hub.messages import routes as messages
from hub.missions import routes as missions
from hub.pokes import routes as pokes
from hub.projects import routes as projects
from hub.replica import Replica
from hub.roster import routes as roster
from hub.web import capability, dashboard, signing_in

# Routes are tried in order, so the busiest come first.
ENDPOINTS = [
    endpoint
    for subject in (
        missions,
        roster,
        messages,
        brain,
        events,
        projects,
        mcp,
        pokes,
        access,
        boardroom,
        signing_in,
        dashboard,
        capability,
        api,
    )
    for endpoint in subject.endpoints
]


def create_app(replica: Replica) -> ASGIApp:
    app = Starlette(
        routes=[
            *(Route(endpoint.path, endpoint, methods=[endpoint.method]) for endpoint in ENDPOINTS),
            *sockets.routes,
            *dashboard.routes,
            Mount("/static", StaticFiles(packages=[("hub.web", "static")])),
        ],
        exception_handlers={HTTPException: _no_such_call, 500: _fault},
    )
    app.router.redirect_slashes = False
    app.state.replica = replica
    app.state.openapi = cache(lambda: openapi.document(ENDPOINTS))
    return edge(app, log_requests=replica.settings.log_requests)


async def _no_such_call(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        routes = (route for route in request.app.routes if isinstance(route, Route))
        methods = {
            method
            for route in routes
            if route.path_regex.match(request.scope["path"])
            for method in route.methods or ()
        }
        allowed = ", ".join(sorted(methods or {"GET"}))
        return json_response({"error": f"this path takes {allowed}", "code": "wrong_method"}, 405, {"allow": allowed})
    return json_response({"error": "not_found: no such call; /openapi.json lists them", "code": "not_found"}, 404)


async def _fault(request: Request, error: Exception) -> Response:
    return json_response({"error": "the hub failed; its log says why", "code": "internal"}, 500)
