"""Drops values that are a saved file's placeholder for an address (`cid:` or `data:`), as they would be wrong."""

import re
from functools import cache

from learner.dataset.record import Record, Value, pruned, walk

_COPY = re.compile(r"""(?:^|,\s|url\(["']?)(?:cid:\S|data:(?:[\w.+-]+/[\w.+-]+)?[;,])""")


def without_copies(records: list[Record]) -> list[Record]:
    """The records without placeholders. A record that had nothing else is left out."""
    if not any(_is_copy(value) for _, value in walk(records)):
        return records
    _warn_once()
    return pruned(records, lambda value: not _is_copy(value))


def _is_copy(value: Value) -> bool:
    if value.source is None or value.source.attribute is None:
        return False
    before, text = str(value.source.before), value.source.quote
    return bool(_COPY.match(text) or _COPY.match(before + text[:80]) or _COPY.search(before.rpartition(" ")[2] + text))


@cache
def _warn_once() -> None:
    import logging

    logging.getLogger("learner").warning(
        "Some addresses are left out: saved pages have copies of their images in place of them. MHTML keeps them."
    )
