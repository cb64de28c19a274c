import errno
import socket

from hub.errors import CannotStart
from hub.settings import Settings


def listen(settings: Settings) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotStart(f"PORT: {settings.port} is in use; stop what listens there, or set PORT") from None
        setting = "PORT" if error.errno == errno.EACCES else "HOST"
        raise CannotStart(f"{setting}: cannot listen there: {error.strerror}") from None


def address(settings: Settings) -> str:
    """Where a client on this machine finds the hub."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
