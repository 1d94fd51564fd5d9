"""A file of any other format, packed with gzip."""

import gzip
import zlib
from dataclasses import replace
from typing import IO, cast

from learner.errors import RollerError
from learner.utilities.files import Pages, Source, read_source


def read(source: Source) -> Pages:
    try:
        with gzip.GzipFile(fileobj=source.stream, mode="rb") as stream:
            yield from read_source(replace(source, stream=cast(IO[bytes], stream), depth=source.depth + 1))
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise RollerError(f"{source.name} is not a whole gzip file: it is damaged or cut short.") from error
