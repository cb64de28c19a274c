import base64
import codecs
import re
from typing import Annotated, Literal, NamedTuple, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from hub.brain.paths import MEDIA_TYPES, PATH_BYTES, FilePath, FolderPath, is_text, suffix
from hub.errors import Invalid, Refusal
from hub.inputs import AnyCase, BlankIsOmitted, Flag, Input, Numeric, OptionalName, Paging, Text, line
from hub.projects.models import ProjectId

FILE_LIMIT = 5 * 1024 * 1024

Version = Annotated[int, Field(ge=0, le=10**14), Numeric]

_DATA_URL = re.compile(r"^data:[^,]{0,100};base64,")
# Splitting at white space would make millions of strings of a large text.
_NO_SPACES = {code: None for code in range(ord("\u3000") + 1) if chr(code).isspace()}


def as_utf8(saved: bytes) -> bytes:
    """A note as an editor saved it, in UTF-8 without a byte-order mark. Raises UnicodeDecodeError."""
    is_utf16 = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return saved.decode("utf-16" if is_utf16 else "utf-8-sig").encode()


class Write(Input):
    file: FilePath
    content: str
    mode: Annotated[Literal["replace", "append"], AnyCase] = "replace"
    encoding: Annotated[Literal["utf8", "utf-8", "base64"], AnyCase] = "utf8"
    message: Annotated[Text | None, BlankIsOmitted] = None
    if_version: Version | None = None
    author: OptionalName = None

    def data(self) -> bytes:
        if self.mode == "append" and (self.encoding == "base64" or not is_text(self.file)):
            raise Invalid("mode", "attachments and base64 are replace-only")
        if self.encoding == "base64":
            data = self._decoded()
        elif is_text(self.file) or suffix(self.file) == ".svg":
            data = self.content.removeprefix("\ufeff").encode()
        else:
            raise Invalid("encoding", "should be base64 for an attachment")
        if len(data) > FILE_LIMIT:
            raise Refusal(413, "too_large", "content: a file is over the limit of 5 MiB", field="content")
        return data

    def _decoded(self) -> bytes:
        try:
            data = base64.b64decode(_DATA_URL.sub("", self.content).translate(_NO_SPACES), validate=True)
            return as_utf8(data) if is_text(self.file) else data
        except UnicodeDecodeError:
            raise Invalid("content", "should be UTF-8 once decoded, since this is a text file") from None
        except ValueError:
            raise Invalid("content", "is not valid base64") from None


class Lookup(Paging):
    file: FilePath | None = None
    dir: FolderPath = ""
    raw: Flag = False
    cursor: Annotated[str, Field(max_length=PATH_BYTES)] | None = None


class Deletion(Input):
    file: FilePath
    if_version: Version | None = None


class HistoryOf(Input):
    file: FilePath
    limit: Annotated[int, Field(ge=1, le=500), Numeric] = 50


class Named(Input):
    name: Annotated[str, line(PATH_BYTES)]
    near: FilePath | None = None


class Search(Input):
    q: Annotated[str, line(500)]
    project: ProjectId | None = None
    k: Annotated[int, Field(ge=1, le=100), Numeric] = 8


class Written(TypedDict):
    file: str
    bytes: int
    version: int


class FileView(TypedDict):
    file: str
    content: NotRequired[str]
    content_base64: NotRequired[str]
    version: int


class Commit(TypedDict):
    hash: str
    author: str
    date: str
    message: str


class FileChange(Commit):
    change: str


class FileHistory(TypedDict):
    file: str
    changes: list[FileChange]
    more: bool
    pending: int


class Swept(TypedDict):
    committed: int
    files: list[str]


class Passage(TypedDict):
    file: str
    heading: str | None
    text: str
    score: float


class File(NamedTuple):
    path: str
    version: int
    data: bytes

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[suffix(self.path)]

    def view(self) -> FileView:
        if is_text(self.path):
            return {"file": self.path, "content": self.data.decode(), "version": self.version}
        encoded = base64.b64encode(self.data).decode()
        if suffix(self.path) == ".svg":
            text = self.data.decode(errors="replace")
            return {"file": self.path, "content": text, "content_base64": encoded, "version": self.version}
        return {"file": self.path, "content_base64": encoded, "version": self.version}


class Bookmark(NamedTuple):
    """The version of a file that a search index has, and the byte from which it can resume after an append."""

    path: str
    version: int = 0
    start: int = 0


class Tail(NamedTuple):
    """A note from the byte `start` to its end. An attachment has no data, and a file that is gone has version 0."""

    path: str
    version: int
    start: int
    data: bytes


class BrainStatus(TypedDict):
    recent: list[Commit]
    files: int
    bytes: int
    pending: int
    lag_ms: int
    scribe: bool
    problem: str | None
    push_problem: str | None
    limit: int
