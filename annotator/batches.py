"""Batched reads, writes and deletions of many rows, which let others go on writing meanwhile."""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import msgspec
from django.db import connection, transaction
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
T = TypeVar("T")

ROWS = 900


def as_json(value: object) -> str:
    """The value as a text column stores it."""
    return msgspec.json.encode(value).decode()


def _pieces(rows: QuerySet[M], size: int) -> Iterator[QuerySet[M]]:
    keys = list(rows.values_list("pk", flat=True))
    return (rows.model._base_manager.filter(pk__in=keys[at : at + size]) for at in range(0, len(keys), size))


def each(
    rows: QuerySet[M], size: int = ROWS, select: Callable[[QuerySet[M]], QuerySet[M]] = QuerySet.all
) -> Iterator[M]:
    """The rows in their model's order, read `size` at a time, with the columns that `select` chooses for each piece.

    No cursor stays open, so the caller may write as it goes. With `iterator`, SQLite could refuse that.
    """
    for piece in _pieces(rows, size):
        yield from select(piece)


def delete_gradually(rows: QuerySet[M], size: int = ROWS) -> None:
    """Deletes the rows `size` at a time, each piece in a transaction of its own."""
    for piece in _pieces(rows, size):
        begun = time.monotonic()
        with transaction.atomic():  # Django would look for the rows that depend on them before its own begins
            piece.only("pk").delete()
        if connection.vendor == "sqlite":  # its writers do not queue: they look now and then whether it is free
            time.sleep(min(time.monotonic() - begun, 0.1))


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Inserts very many rows by plain SQL. `bulk_create` would hold the transaction open ten times as long."""
    table, *names = map(connection.ops.quote_name, (model._meta.db_table, *columns))
    with connection.cursor() as cursor:
        statement = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
        cursor.executemany(statement, list(rows))


class Packed(Generic[T]):
    """A compressed value, which takes little memory while it waits for its transaction."""

    def __init__(self, value: T, kind: type[T]) -> None:
        self._bytes, self._kind = zlib.compress(msgspec.json.encode(value), 1), kind

    def unpacked(self) -> T:
        return msgspec.json.decode(zlib.decompress(self._bytes), type=self._kind)
