from hub.api.admission import Access
from hub.api.endpoints import Call, Endpoints, Reply
from hub.api.shapes import Deleted
from hub.base.inputs import Input
from hub.pruning.models import Pruned, Pruning
from hub.pruning.store import Pruner

endpoints = Endpoints(path_parameters={"id": "The mission's id, such as `t-7`."})


@endpoints.add("DELETE", "/api/tasks/{id}", gives=Deleted, access=Access.BOSS)
async def delete_mission(call: Call, _: Input) -> Reply:
    """Delete a closed mission for good, with its log, items and artifacts."""
    await call.service(Pruner).delete(call.caller, call.path["id"])
    return {"deleted": True}


@endpoints.add("POST", "/api/tasks/prune", gives=Pruned, access=Access.BOSS)
async def prune_missions(call: Call, pruning: Pruning) -> Reply:
    """Delete the missions that closed before a time, or with `dry_run` count them. Repeat while it gives a cursor."""
    return dict(await call.service(Pruner).prune(call.caller, pruning))
