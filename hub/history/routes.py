from starlette.responses import Response

from hub.api.admission import Access
from hub.api.downloads import LISTS
from hub.api.endpoints import Call, Endpoints, Reply
from hub.api.spreadsheets import csv_response
from hub.base.inputs import Input
from hub.history.audit import Audit
from hub.history.health import Monitor
from hub.history.insights import Insights
from hub.history.models import AuditEntry, AuditFilter, AuditPage, Health, InsightsFilter, Report
from hub.sql.standing import Standing

endpoints = Endpoints()


@endpoints.add("GET", "/api/audit", gives=AuditPage, access=Access.BOSS, downloads=LISTS)
async def read_audit(call: Call, filter: AuditFilter) -> Reply | Response:
    """Who decided, stopped, edited or deleted what, and who changed projects, tokens and pokes. Newest first."""
    entries = call.service(Audit).find(call.caller, filter)
    if filter.format == "csv":
        return await csv_response("audit", list(AuditEntry.__annotations__), entries)
    return {"entries": entries, **await call.service(Standing).caveat(call.caller)}


@endpoints.add("GET", "/api/insights", gives=Report)
async def read_insights(call: Call, filter: InsightsFilter) -> Reply:
    """How many missions ended, how long they took and how often they were sent back: by time, project and agent."""
    return {
        **await call.service(Insights).report(call.caller, filter),
        **await call.service(Standing).caveat(call.caller),
    }


@endpoints.add("GET", "/api/hub/history", gives=Health)
async def history_health(call: Call, _: Input) -> Reply:
    """Whether the history database is there, is this hub's, and is up to date."""
    call.caller.must_see_all()
    return dict(await call.service(Monitor).health(call.caller))
