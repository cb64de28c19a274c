"""The names that a file in the brain may have."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Annotated, Any
from urllib.parse import parse_qs

from pydantic import AfterValidator

TEXT_TYPES = {".md": "text/markdown", ".txt": "text/plain", ".json": "application/json", ".csv": "text/csv"}
IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
}
MEDIA_TYPES = TEXT_TYPES | IMAGE_TYPES | {".pdf": "application/pdf"}

PATH_BYTES = 512
NAME_BYTES = 255

# Matches git's own files, in every spelling that some file system treats as the same name.
_GIT = re.compile(r"(\.git(modules|attributes|ignore)?|(git|gitmod|gitatt|gi7eba|gi7d29)~\d+)[. ]*(:.*)?")


def suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


def is_text(path: str) -> bool:
    return suffix(path) in TEXT_TYPES


def folder_path(given: str) -> str:
    """The plain spelling of a path, which is '' for the top of the brain."""
    path = given.strip().replace("\\", "/")
    names = [name for name in path.split("/") if name not in ("", ".")]
    if len(path.encode()) > PATH_BYTES or any(len(name.encode()) > NAME_BYTES for name in names):
        raise ValueError(f"is over the limit of {PATH_BYTES} bytes, or {NAME_BYTES} for one name")
    if ".." in names or (names and path.startswith("/")):
        raise ValueError("should be a path inside the brain, such as projects/site/STATE.md")
    if any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in path):
        raise ValueError("should have no control characters")
    for name in names:
        visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
        if _GIT.fullmatch(unicodedata.normalize("NFKC", visible).casefold()):
            raise ValueError("may not touch .git")
    return "/".join(names)


def file_path(given: str) -> str:
    path = folder_path(given)
    if suffix(path) not in MEDIA_TYPES:
        raise ValueError(f"the brain holds only {', '.join(MEDIA_TYPES)} files")
    return path


def is_addressable(path: str) -> bool:
    """Whether a call can name this path as it is spelt."""
    try:
        return folder_path(path) == path
    except ValueError:
        return False


def spellings(path: str) -> list[str]:
    """The path as given, decomposed and composed. A new file gets the last; one from a Mac may have another."""
    return [path, unicodedata.normalize("NFD", path), unicodedata.normalize("NFC", path)]


def distinct_spellings(path: str) -> list[str]:
    return list(dict.fromkeys(spellings(path)))


def cited_image(url: str) -> str | None:
    """The image that an artifact's url names, as a bare path or through `?file=`."""
    named = parse_qs(url.partition("?")[2].partition("#")[0]).get("file", [url])[0]
    try:
        return file_path(named) if suffix(named.strip()) in IMAGE_TYPES and "://" not in named else None
    except ValueError:
        return None


def cited_images(artifacts: Iterable[Mapping[str, Any]]) -> list[list[str]]:
    """The distinct spellings of each image that some artifacts cite, the cited one first."""
    paths = filter(None, (cited_image(artifact["url"]) for artifact in artifacts))
    return list(map(distinct_spellings, paths))


FolderPath = Annotated[str, AfterValidator(folder_path)]
FilePath = Annotated[str, AfterValidator(file_path)]
