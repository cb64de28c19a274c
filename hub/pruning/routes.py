from hub.api.admission import Access
from hub.api.endpoints import Call, Endpoints, Reply
from hub.inputs import Input
from hub.projects.routes import Deleted
from hub.pruning.models import Pruned, Pruning

endpoints = Endpoints(path_parameters={"id": "The mission's id, such as `t-7`."})


@endpoints.add("DELETE", "/api/tasks/{id}", gives=Deleted, access=Access.BOSS)
async def delete_mission(call: Call, _: Input) -> Reply:
    """Delete a closed mission for good, with its log, items and artifacts."""
    await call.stores.pruner.delete(call.caller, call.path["id"])
    return {"deleted": True}


@endpoints.add("POST", "/api/tasks/prune", gives=Pruned, access=Access.BOSS)
async def prune_missions(call: Call, pruning: Pruning) -> Reply:
    """Delete the missions that closed before a time, or with `dry_run` count them. Repeat while it gives a cursor."""
    return dict(await call.stores.pruner.prune(call.caller, pruning))
