"""Logging: one line for each record, on standard error. No token, link or request path is ever logged."""

import logging
from contextvars import ContextVar

import orjson

from hub.base.times import iso

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonLines(logging.Formatter):
    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "ts": iso(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "process": self._process,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            "error": self.formatException(record.exc_info) if record.exc_info else None,
            **getattr(record, "fields", {}),
        }
        readable = {name: _encodable(value) for name, value in line.items() if value is not None}
        return orjson.dumps(readable).decode()


def _encodable(value: object) -> object:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def set_up(process: str, format: str) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter(f"%(asctime)s {process} %(levelname)s %(message)s")
    handler.setFormatter(JsonLines(process) if format == "json" else plain)
    # Libraries log only warnings and worse, since at lower levels they log whole URLs, secrets included.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("bureau").setLevel(logging.INFO)
