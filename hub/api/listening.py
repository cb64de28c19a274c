import errno
import resource
import socket
from contextlib import suppress

from hub.base.errors import CannotStart
from hub.base.settings import Settings

# The limits to try. Older versions of macOS give no more than the second, whatever their hard limit says.
OPEN_FILES = (65_536, 10_240)
UNSENT_IN_KERNEL = 256 * 1024


def raise_open_files() -> int:
    """Every connection is an open file, and the usual soft limit is 256 or 1,024. Returns the limit that now holds."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (OPEN_FILES[0] if limit == resource.RLIM_INFINITY else limit for limit in limits)
    for wanted in (min(hard, files) for files in OPEN_FILES):
        if wanted > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, limits[1]))
                return wanted
    return soft


def listen(settings: Settings) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CannotStart(f"PORT: {settings.port} is in use; stop what listens there, or set PORT") from None
        setting = "PORT" if error.errno == errno.EACCES else "HOST"
        raise CannotStart(f"{setting}: cannot listen there: {error.strerror}") from None
    # Connections inherit this. Otherwise the kernel keeps megabytes for each client that does not read, at our cost.
    with suppress(AttributeError, OSError):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, UNSENT_IN_KERNEL)
    return listener


def address(settings: Settings) -> str:
    """Where a client on this machine finds the hub."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
