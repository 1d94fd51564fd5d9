"""Tells a full disk from other failures, whichever library met it."""

import errno

_SQLITE = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
"""The second comes when there is no room for the index of the write-ahead log, which even reading needs."""
_POSTGRESQL = "53100"


def is_full_disk(error: BaseException | None) -> bool:
    """Whether the error, or one that led to it, is a full disk. Cleaning up after that often raises another."""
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            or getattr(error, "sqlite_errorname", None) in _SQLITE
            or getattr(error, "sqlstate", None) == _POSTGRESQL
            or error.args == ("IO_ENOSPC",)  # lxml, which writes the sheets of an XLSX file
        ):
            return True
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return False
