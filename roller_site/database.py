"""The database as a command meets it: connecting, migrating, and locking out a second server."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from zlib import crc32

from django.conf import settings
from django.core.management import call_command
from django.db import Error, OperationalError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

from learner.errors import RollerError
from roller_site.data_folder import KEY_FILE, choose_data_folder, data_folder
from roller_site.startup import set_up


def connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise RollerError(f"the database cannot be reached: {str(error).splitlines()[0]}") from error


def reach_server_data(folder: Path | None = None, *, or_start: bool = False) -> None:
    """Sets Django up on a server's data. It refuses settings that no server has used, unless `or_start`."""
    choose_data_folder(folder)
    unknown = RollerError(
        "no Roller has been started with these settings; use the server's ROLLER_DATA and DATABASE_URL"
    )
    if not or_start and not os.path.exists(data_folder() / KEY_FILE):  # noqa: PTH110 (Path's raises if out of reach)
        raise unknown
    set_up()
    connect()
    if not or_start and "auth_user" not in connection.introspection.table_names():
        raise unknown
    if _is_behind():
        with as_only_server():
            bring_up_to_date()


def bring_up_to_date() -> None:
    """Applies the migrations that are missing. Call it only within `as_only_server`."""
    if _is_behind():
        # Django records a migration only after committing it, and a kill in between would leave a database that never
        # opens.
        with connection.constraint_checks_disabled(), transaction.atomic():
            call_command("migrate", verbosity=0)


def _is_behind() -> bool:
    """Whether migrations are missing. It refuses a newer database, into which Django would write old rows."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    replaced = {one for migration in loader.disk_migrations.values() for one in migration.replaces}
    if any(
        app == "annotator" for app, _ in loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced
    ):
        raise RollerError(
            "the database was last used by a newer Roller, and this one could damage it; "
            "update Roller, or choose another folder with --data"
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


@contextmanager
def as_only_server() -> Iterator[Callable[[], None]]:
    """Locks the data folder and the database against a second server, which would take this one's jobs for abandoned.

    It gives a function to call every so often, since a restart of PostgreSQL ends the lock on the database.
    """
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(settings.DATA_FOLDER / "serve.lock", blocking=False))
        except Timeout as error:
            raise RollerError(
                f"another Roller is already using {settings.DATA_FOLDER}; stop it, or choose a folder with --data"
            ) from error
        connect()
        # The lock lasts as long as its connection, and Django renews the usual one from time to time.
        holder = held.enter_context(closing(connections.create_connection("default")))

        def lock_database() -> None:
            if holder.vendor != "postgresql":
                return
            try:
                with holder.cursor() as cursor:
                    cursor.execute("SELECT pg_try_advisory_lock(%s)", [crc32(b"roller serve")])
                    if cursor.fetchone() != (True,):
                        raise RollerError("another Roller is already using this database; give that one more --workers")
            except Error:
                holder.close()  # so that the next call connects again
                raise

        lock_database()
        yield lock_database
