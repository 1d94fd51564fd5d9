"""Keeps what a saved file has in place of an address out of the records: a missing value is better than a wrong one."""

import re
from functools import cache

from msgspec.structs import astuple

from learner.dataset.record import Record, Value

_COPY = re.compile(r"""(?:^|,\s|url\(["']?)(?:cid:\S|data:(?:[\w.+-]+/[\w.+-]+)?[;,])""")


def without_copies(records: list[Record]) -> list[Record]:
    """The very list if it has no such value. A record that had nothing else is left out."""
    if not any(_is_copy(value) for record in records for _, value in record.walk()):
        return records
    _warn_once()
    return _kept(records)


def _kept(records: list[Record]) -> list[Record]:
    kept = []
    for record in records:
        values = {slot: [value for value in found if not _is_copy(value)] for slot, found in record.values.items()}
        nested = {slot: _kept(found) for slot, found in record.nested.items()}
        if any(values.values()) or any(nested.values()):
            values = {slot: found for slot, found in values.items() if found}
            kept.append(Record(values, {slot: found for slot, found in nested.items() if found}))
    return kept


def _is_copy(value: Value) -> bool:
    if value.source is None or value.source.attribute is None:
        return False
    _, _, before, text = astuple(value.found_at)
    return bool(_COPY.match(text) or _COPY.match(before + text[:80]) or _COPY.search(before.rpartition(" ")[2] + text))


@cache
def _warn_once() -> None:
    import logging

    logging.getLogger("learner").warning(
        "Some addresses are left out: saved pages have copies of their images in place of them. MHTML keeps them."
    )
