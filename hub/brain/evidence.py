"""The brain images that a mission cites in its artifacts."""

from hub.brain.models import File
from hub.brain.paths import cited_image
from hub.brain.store import Brain
from hub.errors import Refusal
from hub.missions.views import Mission


async def read_evidence(brain: Brain, mission: Mission, asked: str) -> File:
    cited = (cited_image(artifact["url"]) for artifact in mission["artifacts"])
    if (path := next((path for path in cited if path == asked), None)) is None:
        raise Refusal(404, "not_found", "not_found: this mission cites no such image")
    try:
        return await brain.read(path)
    except Refusal as refusal:
        if refusal.status != 404 or not path.startswith("projects/"):
            raise
    # The project may have been renamed since, and its folder with it.
    return await brain.read(f"projects/{mission['project']}/{path.split('/', 2)[-1]}")
