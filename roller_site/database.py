"""Reaching the database from a command, and keeping a second server off it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from zlib import crc32

from django.conf import settings
from django.db import OperationalError, connection, connections
from filelock import FileLock, Timeout

from learner.errors import RollerError


def connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise RollerError(f"the database cannot be reached: {str(error).splitlines()[0]}") from error


@contextmanager
def as_only_server() -> Iterator[None]:
    """A second server would take the first one's jobs for abandoned, and would lack its uploaded files."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(settings.DATA_FOLDER / "serve.lock", blocking=False))
        except Timeout as error:
            raise RollerError(
                f"another Roller is already using {settings.DATA_FOLDER}; stop it, or choose a folder with --data"
            ) from error
        connect()
        if connection.vendor == "postgresql":
            # The lock lasts as long as its connection, and Django renews the usual one from time to time.
            with held.enter_context(closing(connections.create_connection("default"))).cursor() as cursor:
                cursor.execute("SELECT pg_try_advisory_lock(%s)", [crc32(b"roller serve")])
                if cursor.fetchone() != (True,):
                    raise RollerError("another Roller is already using this database; give that one more --workers")
        yield
