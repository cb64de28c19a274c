"""The brain images that a mission cites in its artifacts."""

from urllib.parse import parse_qs

from hub.brain.models import File
from hub.brain.paths import IMAGE_TYPES, file_path, suffix
from hub.brain.store import Brain
from hub.errors import Refusal
from hub.missions.views import Mission


def cited_image(url: str) -> str | None:
    """The image that an artifact's url names, as a bare path or through `?file=`."""
    named = parse_qs(url.partition("?")[2].partition("#")[0]).get("file", [url])[0]
    try:
        return file_path(named) if suffix(named.strip()) in IMAGE_TYPES and "://" not in named else None
    except ValueError:
        return None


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
