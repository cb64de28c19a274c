from functools import cache

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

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
from hub.pruning import routes as pruning
from hub.replica import Replica
from hub.roster import routes as roster
from hub.web import capability, dashboard, rendering, signing_in

# Routes are tried in order, so the busiest come first.
SUBJECTS = (missions, roster, messages, brain, events, projects, mcp, pokes, access, boardroom, pruning)
ENDPOINTS = [endpoint for each in (*SUBJECTS, signing_in, rendering, capability, api) for endpoint in each.endpoints]
ROUTES = [*(Route(endpoint.path, endpoint, methods=[endpoint.method]) for endpoint in ENDPOINTS), *dashboard.routes]


def create_app(replica: Replica) -> ASGIApp:
    router = Router([*ROUTES, *sockets.routes, Mount("/static", StaticFiles(packages=[("hub.web", "static")]))], False)
    fixed = {(endpoint.method, endpoint.path): endpoint for endpoint in ENDPOINTS if "{" not in endpoint.path}
    document = cache(lambda: openapi.document(ENDPOINTS))

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        scope["app"], scope["replica"], scope["openapi"] = router, replica, document
        try:
            if endpoint := fixed.get((scope.get("method", ""), scope["path"])):
                scope["endpoint"] = endpoint
                await endpoint(scope, receive, send)
            else:
                await router.app(scope, receive, send)
        except HTTPException as error:
            await _no_such_call(scope["path"], error.status_code)(scope, receive, send)

    return edge(app, log_requests=replica.settings.log_requests)


def _no_such_call(path: str, status: int) -> Response:
    if status == 405:
        methods = {method for route in ROUTES if route.path_regex.match(path) for method in route.methods or ()}
        allowed = ", ".join(sorted(methods or {"GET"}))
        return json_response({"error": f"this path takes {allowed}", "code": "wrong_method"}, 405, {"allow": allowed})
    return json_response({"error": "not_found: no such call; /openapi.json lists them", "code": "not_found"}, 404)
