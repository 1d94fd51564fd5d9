"""The lock that allows one transaction at a time in a project, so that what a service checked holds when it writes."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.db import connection

from annotator.models import Project

# This strength of lock still lets others insert rows that refer to the project.
_LOCK = f"SELECT FROM {Project._meta.db_table} WHERE id = %s FOR NO KEY UPDATE"


def taking_turns(project_id: int) -> AbstractContextManager[None]:
    """A block in which each transaction first locks the project's row. Every request and job runs in one.

    SQLite needs none of it, since there a transaction has the whole database to itself.
    """
    if connection.vendor != "postgresql":
        return nullcontext()

    def lock_first(execute: Callable[..., Any], *statement: Any) -> Any:
        driver = connection.connection
        if connection.in_atomic_block and driver.info.transaction_status.name == "IDLE":
            with connection.wrap_database_errors:
                driver.execute(_LOCK, [project_id])
        return execute(*statement)

    return connection.execute_wrapper(lock_first)
