"""What a token that is limited to projects may see. Missions are walled inside the scripts: see lua/wall.lua."""

from dataclasses import dataclass
from typing import Any

from hub.base.errors import Forbidden

GLOBAL_FOLDERS = ("knowledge/", "recipes/")


@dataclass(frozen=True, slots=True)
class Wall:
    agent: str
    # By key, which outlasts a rename, and which a later project with the same id does not share.
    projects: tuple[int, ...]
    own_folders: tuple[str, ...]
    # The script refuses a write to one of these, and says where its project is now.
    former_folders: tuple[str, ...]

    @classmethod
    def around(cls, agent: str, projects: list[dict[str, Any]]) -> "Wall":
        live = [project for project in projects if not project.get("deleted")]
        folders = {f"projects/{project['id']}/" for project in live}
        folders |= {f"entities/{project['entity']}/" for project in live if "entity" in project}
        former = (f"projects/{id}/" for project in live for id in project.get("former_ids", ()))
        return cls(agent, tuple(project["key"] for project in projects), tuple(sorted(folders)), tuple(former))

    @property
    def folders(self) -> tuple[str, ...]:
        return self.own_folders + GLOBAL_FOLDERS

    def must_read(self, path: str) -> None:
        if not path.startswith(self.folders):
            raise Forbidden(f"this token reads only under {', '.join(self.folders)}")

    def must_write(self, path: str) -> None:
        if not path.startswith(self.own_folders + self.former_folders):
            raise Forbidden(f"this token writes only under {', '.join(self.own_folders)}")
