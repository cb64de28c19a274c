from typing import NotRequired

from typing_extensions import TypedDict

from hub.api.admission import Access
from hub.api.downloads import LISTS
from hub.api.endpoints import Call, Endpoints, Reply
from hub.api.shapes import Deleted
from hub.base.inputs import Input, Paging
from hub.missions.views import Stopped
from hub.project_admin.effects import Effects
from hub.project_admin.store import ProjectAdmin
from hub.projects.models import CountedProject, Intent, NewProject, Project, ProjectChange, Rename
from hub.tokens.store import Credentials

endpoints = Endpoints(path_parameters={"id": "The project's id."})


class OneProject(TypedDict):
    project: Project
    """The project."""


class CreatedProject(OneProject):
    created: bool
    """Always true."""
    old_notes: NotRequired[str]
    """If a deleted project had this id: the folder in the brain to which its notes were moved."""


class EditedProject(OneProject, Stopped):
    renamed: NotRequired[int]
    """After a rename: how many missions the project has, all now under the new id."""
    brain: NotRequired[dict[str, bool]]
    """After a rename: `moved` says whether the project had files in the brain, which moved with it."""
    old_notes: NotRequired[str]
    """If a deleted project had this id: the folder in the brain to which its notes were moved."""


class ProjectList(TypedDict):
    projects: list[CountedProject]
    """The projects, ordered by id."""
    next_cursor: NotRequired[str | None]
    """With `limit`: the `cursor` for the next page, or null on the last page."""


class Renamed(TypedDict):
    renamed: int
    """How many missions the project has, all now under the new id."""
    brain: dict[str, bool]
    """`moved` says whether the project had files in the brain, which moved with it."""
    old_notes: NotRequired[str]
    """If a deleted project had this id: the folder in the brain to which its notes were moved."""


@endpoints.add("GET", "/api/projects", gives=ProjectList, downloads=LISTS)
async def list_projects(call: Call, paging: Paging) -> Reply:
    """List projects by id, each with its count of missions."""
    return {"projects": call.service(ProjectAdmin).find(call.caller, paging)}


@endpoints.add("POST", "/api/projects", gives=CreatedProject, access=Access.BOSS)
async def create_project(call: Call, new: NewProject) -> Reply:
    """Create a project, and close the mission that is its `proposal`: both or neither."""
    return await call.service(ProjectAdmin).create(call.caller, new)


@endpoints.add("POST", "/api/projects/rename", gives=Renamed, access=Access.BOSS)
async def rename_project(call: Call, rename: Rename) -> Reply:
    """Give a project, and so its missions and its folder in the brain, a new id."""
    return await call.service(ProjectAdmin).rename(call.caller, rename)


@endpoints.add("PATCH", "/api/projects/{id}", gives=EditedProject, access=Access.BOSS)
async def edit_project(call: Call, change: ProjectChange) -> Reply:
    """Change or pause a project, and with `new_id` rename it: all or nothing. An empty entity or repo clears it."""
    return await call.service(ProjectAdmin).edit(call.caller, call.path["id"], change)


@endpoints.add("GET", "/api/projects/{id}/effects", gives=Effects, access=Access.BOSS)
async def foresee_effects(call: Call, intent: Intent) -> Reply:
    """What deleting a project would do, or with `new_id`, renaming it. Refused as that call would be."""
    tokens = await call.service(Credentials).all()
    return dict(await call.service(ProjectAdmin).foresee(call.caller, call.path["id"], intent.new_id, tokens))


@endpoints.add("DELETE", "/api/projects/{id}", gives=Deleted, access=Access.BOSS)
async def delete_project(call: Call, _: Input) -> Reply:
    """Delete a project that has no open mission."""
    await call.service(ProjectAdmin).delete(call.caller, call.path["id"])
    return {"deleted": True}
