"""The operator's settings, read from the environment and refused with a reason if they cannot be right."""

import os
import sqlite3
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import dj_database_url

from learner.errors import RollerError

# Some builds would not flush each commit to the disk, and none would shrink its log again after a large write.
_SQLITE_SETTINGS = (
    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA journal_size_limit=67108864"
)
_CONNECTION_SECONDS = 600
"""How long a connection is used again. A new one for each request would take a fifth of a screen's time."""


def public_url() -> str:
    """Where a shared server's users reach it, without a closing slash. Empty for a server of one's own."""
    text = os.environ.get("ROLLER_URL", "").strip()
    if not text:
        return ""
    try:
        parts = urlsplit(text.lower())
        if parts.scheme == "https" and parts.hostname and text.lower().rstrip("/") == f"https://{parts.netloc}":
            return f"https://{parts.netloc.removesuffix(':443') if parts.port else parts.netloc}"
    except ValueError:
        pass
    raise RollerError(f"ROLLER_URL is {text}, but must be an https address with no path: https://roller.example.com")


class MailServer(NamedTuple):
    """The values of Django's mail settings. Without a `host`, no mail is sent."""

    host: str = ""
    port: int = 25
    user: str = ""
    password: str = ""
    starts_tls: bool = False
    is_tls: bool = False
    sender: str = ""


def mail_server() -> MailServer:
    """Only a server on this machine is spoken to without encryption."""
    if not (text := os.environ.get("ROLLER_EMAIL_URL", "").strip()):
        return MailServer()
    if "@" not in (sender := os.environ.get("ROLLER_EMAIL_FROM", "").strip()):
        raise RollerError("ROLLER_EMAIL_URL needs ROLLER_EMAIL_FROM, the address that mail is sent from")
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.scheme in ("smtp", "smtps") and parts.hostname:
            is_tls, is_here = parts.scheme == "smtps", parts.hostname in ("localhost", "127.0.0.1", "::1")
            port = parts.port or (465 if is_tls else 25 if is_here else 587)
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            return MailServer(parts.hostname, port, user, password, not (is_tls or is_here), is_tls, sender)
    raise RollerError("ROLLER_EMAIL_URL must be of the form smtp://user:password@host:port, or smtps://, or be unset")


def database(folder: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL", "").strip()
    if not url:
        # Django takes 3.31, whose bulk inserts give no ids back and whose queries have at most 999 values.
        if sqlite3.sqlite_version_info < (3, 35):
            raise RollerError(f"Roller needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}")
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": folder / "roller.sqlite3",
            "CONN_MAX_AGE": _CONNECTION_SECONDS,
            # A transaction that starts by reading cannot wait for the write lock later, so each takes it at once.
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": _SQLITE_SETTINGS},
        }
    # The address holds a password, so no message repeats it.
    malformed = RollerError("DATABASE_URL must be of the form postgresql://user:password@host/name, or be unset")
    if not url.startswith(("postgres://", "postgresql://")):
        raise malformed
    try:
        parsed = dj_database_url.parse(url, conn_max_age=_CONNECTION_SECONDS, conn_health_checks=True)
    except ValueError:
        raise malformed from None
    if not parsed.get("NAME"):
        raise malformed
    if not find_spec("psycopg"):
        raise RollerError('DATABASE_URL needs the PostgreSQL driver: in the checkout, run pip install ".[postgres]"')
    options = {"connect_timeout": 10, **parsed.get("OPTIONS", {})}
    return {**parsed, "ENGINE": "roller_site.postgresql", "OPTIONS": options}
