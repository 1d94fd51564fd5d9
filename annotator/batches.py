"""Reading, writing and deleting many rows so that others can go on writing meanwhile."""

import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import msgspec
from django.db import connection, transaction
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
T = TypeVar("T")

ROWS = 900


def _pieces(rows: QuerySet[M], size: int) -> Iterator[QuerySet[M]]:
    keys = list(rows.values_list("pk", flat=True))
    return (rows.model._base_manager.filter(pk__in=keys[at : at + size]) for at in range(0, len(keys), size))


def each(rows: QuerySet[M]) -> Iterator[M]:
    """In their model's order. Unlike `iterator` it leaves no cursor open, so that the caller may write as it goes.

    With one open, SQLite refuses a write at once if anyone else has written since the cursor's first row.
    """
    for piece in _pieces(rows, ROWS):
        yield from piece


def delete_gradually(rows: QuerySet[M], size: int = ROWS) -> None:
    """Each piece is a transaction of its own."""
    for piece in _pieces(rows, size):
        begun = time.monotonic()
        with transaction.atomic():  # Django would look for the rows that depend on them before its own begins
            piece.only("pk").delete()
        if connection.vendor == "sqlite":  # its writers do not queue: they look now and then whether it is free
            time.sleep(min(time.monotonic() - begun, 0.1))


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """For a transaction that has to write very many rows: `bulk_create` would hold it open ten times as long."""
    table, *names = map(connection.ops.quote_name, (model._meta.db_table, *columns))
    with connection.cursor() as cursor:
        statement = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
        cursor.executemany(statement, list(rows))


class Packed(Generic[T]):
    """A value that waits for its transaction in a small part of the memory that it would take."""

    def __init__(self, value: T, kind: type[T]) -> None:
        self._bytes, self._kind = zlib.compress(msgspec.json.encode(value), 1), kind

    def unpacked(self) -> T:
        return msgspec.json.decode(zlib.decompress(self._bytes), type=self._kind)
