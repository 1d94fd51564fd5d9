"""Django's PostgreSQL backend, made to take any text that a page or a user can bring."""

import re
from collections.abc import Callable
from typing import Any

from django.db.backends.postgresql import base
from psycopg.types.json import Jsonb

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def _storable(value: Any) -> Any:
    """The value with such characters replaced. Pages, labels and records are bytes or JSON, and lose nothing."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, list | tuple):
        return [_storable(one) for one in value]
    if isinstance(value, dict):
        return {_storable(key): _storable(one) for key, one in value.items()}
    if isinstance(value, Jsonb):
        return Jsonb(_storable(value.obj), value.dumps)
    return value


def _with_storable_text(execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: Any) -> Any:
    return execute(sql, _storable(parameters), many, context)


class DatabaseWrapper(base.DatabaseWrapper):
    """A connection that replaces, in every parameter, the characters that PostgreSQL cannot store."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(_with_storable_text)
