"""Which file of the brain a link means."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from urllib.parse import parse_qs, quote, unquote

from hub.brain.paths import IMAGE_TYPES, folder_path, suffix

# A link that starts with one of these is relative to the top of the brain, since that is how the API spells paths.
LAYOUT = ("knowledge/", "recipes/", "entities/", "projects/")

IMAGES_A_WRITE = 500

_IMAGE = re.compile(r"!\[[^][]{0,500}\]\( ?<?([^()\s>]{1,600})")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)


def is_elsewhere(url: str) -> bool:
    """Whether an address names a scheme or a server."""
    return bool(_ELSEWHERE.match(url))


def linked_path(url: str, note: str | None) -> str | None:
    """The path that an address in `note` names, directly or through `?file=`. None if no file could have it."""
    path, _, query = url.partition("#")[0].partition("?")
    if named := parse_qs(query).get("file"):
        path = f"/{named[0]}"
    elif is_elsewhere(url):
        return None
    else:
        path = unquote(path)
    folder = "" if path.startswith(("/", *LAYOUT)) else posixpath.dirname(note or "")
    try:
        return folder_path(posixpath.normpath(posixpath.join(folder, path.lstrip("/")))) or None
    except ValueError:
        return None


def shown_images(texts: Iterable[str]) -> list[str]:
    """The brain images that a brief or items show as `![…](path)`. This is on a write's path, so it parses little."""
    urls = islice((match[1] for text in texts for match in _IMAGE.finditer(text)), IMAGES_A_WRITE)
    paths = filter(None, (linked_path(url, None) for url in urls))
    return list(dict.fromkeys(path for path in paths if suffix(path) in IMAGE_TYPES))


def _plain(name: str) -> str:
    return re.sub(r"[ _]", "-", unicodedata.normalize("NFC", name).casefold()).removesuffix(".md")


class WikiName:
    """What `[[name]]` means in a note: the file whose path ends that way, and the nearest if there are several."""

    def __init__(self, name: str, note: str | None) -> None:
        self._ending = "/" + _plain(name.lstrip("/"))
        self._exact = _plain(linked_path(quote(name), note) or "")
        self._folders = (note or "").split("/")[:-1]

    def fits(self, path: str) -> bool:
        plain = _plain(path)
        return f"/{plain}".endswith(self._ending) or plain == self._exact

    def distance(self, path: str) -> tuple[bool, int, int, str]:
        folders = path.split("/")[:-1]
        shared = len(posixpath.commonprefix([self._folders, folders]))
        # Sharing only `projects/` or `entities/` does not make two files near each other.
        if shared == 1 and folders[0] in ("projects", "entities"):
            shared = 0
        return _plain(path) != self._exact, -shared, len(folders), path
