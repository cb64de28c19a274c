"""What differs between SQLite and PostgreSQL: how to connect, and how a transaction begins."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import aiosqlite
import asyncpg
from sqlalchemy import Connection, Table, event, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from hub.base.errors import CannotStart

CONNECTIONS = 8
READ_S = 5
# A writer waits this long for a statement. PostgreSQL ends the session of one that has been frozen for as long, since
# its lock would keep every other sweeper from copying.
WRITE_S = 60
# Any number would do, as long as every sweeper uses the same.
LOCK = int.from_bytes(b"bureau")

SQLITE = "sqlite:///"
SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
OF_OTHER_CLIENTS = ("connect_timeout=", "keepalives", "tcp_user_timeout=")

_HOST = r"(?:\[[0-9A-Fa-f:.]+\]|[\w.%-]*)(?::\d{1,5})?"
_POSTGRESQL = re.compile(
    rf"postgres(?:ql)?://(?:[^@/?#\[\]]*@)?{_HOST}(?:,{_HOST})*(?:/[^@?#]*)?(?:\?(?P<options>\w+=[^&#]*(?:&\w+=[^&#]*)*))?"
)


def check(url: str) -> None:
    """No message may quote the address, which holds a password."""
    if url.startswith(SQLITE) and url != SQLITE and ":memory:" not in url:
        return
    if not (address := _POSTGRESQL.fullmatch(url)):
        raise CannotStart(
            "BUREAU_DATABASE_URL: must look like postgresql://user:password@host:5432/name or "
            "sqlite:////path/history.db; a password with @ / ? or # in it goes in BUREAU_DATABASE_PASSWORD"
        )
    if dict(parse_qsl(address["options"] or "")).get("sslmode", "prefer") not in SSL_MODES:
        raise CannotStart(f"BUREAU_DATABASE_URL: sslmode must be one of {', '.join(SSL_MODES)}")


def _for_asyncpg(url: str) -> str:
    """It would send these options of other clients to the server, which refuses them."""
    address, _, options = url.partition("?")
    kept = [pair for pair in options.split("&") if pair and not pair.startswith(OF_OTHER_CLIENTS)]
    return f"{address}?{'&'.join(kept)}" if kept else address


def create(url: str, password: str | None) -> AsyncEngine:
    # Parameters are hidden from errors, since they hold users' text and the missions' secret links.
    pooled = partial(create_async_engine, pool_size=CONNECTIONS, max_overflow=0, hide_parameters=True)
    if not url.startswith(SQLITE):
        connect = partial(
            asyncpg.connect, _for_asyncpg(url), password=password, timeout=READ_S, command_timeout=WRITE_S
        )
        return pooled("postgresql+asyncpg://", async_creator=connect, pool_pre_ping=True)

    path = Path(url.removeprefix(SQLITE)).expanduser().absolute()
    engine = pooled("sqlite+aiosqlite:///unused", async_creator=partial(_open_file, path))

    @event.listens_for(engine.sync_engine, "checkout")
    def must_be_the_same_file(_connection: Any, pooled: Any, _proxy: Any) -> None:
        """A connection to a file that was deleted or replaced would go on storing history where nobody can find it."""
        inode = path.stat().st_ino if path.exists() else None
        if inode is None or pooled.info.setdefault("inode", inode) != inode:
            raise exc.DisconnectionError

    return engine


async def _open_file(path: Path) -> aiosqlite.Connection:
    # Closing any descriptor of a file drops this process's locks on it, so a file that exists is left to SQLite alone.
    if not os.path.exists(path):  # noqa: ASYNC240
        path.touch(0o600)  # noqa: ASYNC240
    connection = await aiosqlite.connect(path, isolation_level=None, timeout=READ_S)
    try:
        await connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
    except BaseException:
        await connection.close()
        raise
    return connection


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def begin(connection: Connection, *, writes: bool) -> bool:
    """A reader sees one moment, and a writer waits until it is the only one. Returns whether the tables exist."""
    run = connection.exec_driver_sql
    if is_sqlite(connection):
        run("BEGIN IMMEDIATE" if writes else "BEGIN")
        return bool(run("SELECT count(*) FROM sqlite_schema WHERE name = 'bureau_mark'").scalar())

    # Which index serves a query depends on its values, so no plan is to be kept for the next.
    settings = {"plan_cache_mode": "force_custom_plan", "statement_timeout": f"{READ_S}s", "jit": "off"}
    if writes:
        run(f"SELECT pg_advisory_xact_lock({LOCK})")
        settings = {"idle_in_transaction_session_timeout": f"{WRITE_S}s"}
    else:
        run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
    setting = ", ".join(f"set_config('{name}', '{value}', true)" for name, value in settings.items())
    return bool(run(f"SELECT to_regclass('bureau_mark') IS NOT NULL, {setting}").scalar())


def must_hold_any_text(connection: Connection) -> None:
    if not is_sqlite(connection) and connection.exec_driver_sql("SHOW server_encoding").scalar() != "UTF8":
        raise CannotStart(
            "BUREAU_DATABASE_URL: this database cannot hold every language; create one with ENCODING UTF8"
        )


def insert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can say what happens on a conflict."""
    return sqlite.insert(table) if is_sqlite(connection) else postgresql.insert(table)
