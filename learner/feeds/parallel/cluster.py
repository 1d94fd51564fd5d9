"""Extracts on a dask.distributed cluster whose workers see the inputs at the same paths."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

from learner.dataset.page.document import Page
from learner.dataset.sources import Sources
from learner.errors import RollerError
from learner.feeds.parallel.pieces import ExtractionTask, FilePiece, Item, Part, decoded, pieces_of, work_on
from learner.feeds.parallel.processes import in_order
from learner.utilities.atomic_file import replacing

_PIECE_BYTES = 8 << 20
_PIECE_PAGES = 500
_CONNECT_SECONDS = 10
_SUFFIX = ".part"
_VERSION = version("roller")


def extract_on_cluster(
    task: ExtractionTask,
    sources: Sources,
    address: str,
    parts: Path | None,
    tell: Callable[[str], None],
) -> Iterator[Part]:
    """The results in order. Each is kept in the folder `parts` under a digest of its rule and inputs, for reuse."""
    try:
        import distributed
    except ImportError as error:
        raise RollerError(
            '--scheduler needs dask.distributed: in Roller\'s folder, pip install ".[cluster]"'
        ) from error
    dask: Any = distributed
    try:
        if parts:
            parts.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RollerError(f"{parts}: cannot be written: {error.strerror}") from error
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RollerError(f"no Dask scheduler answers at {address}") from error
    threads, reused = 0, 0

    def start(piece: list[Item]) -> Callable[[], bytes]:
        nonlocal threads, reused
        file = parts / f"{_digest(task, piece)}{_SUFFIX}" if parts else None
        if file and file.exists():
            reused += 1
            return file.read_bytes
        threads = sum(client.nthreads().values())  # workers come and go
        # Unpacked inside the task: a worker that cannot import what Dask itself unpacks dies without a word.
        work = pickle.dumps(partial(_work, _VERSION, task, piece))
        return partial(finish, client.submit(lambda: pickle.loads(work)(), key=f"roller-{uuid4().hex}"), file)

    def wait_for_a_worker() -> None:
        if not client.nthreads():
            tell(f"the scheduler at {address} has no workers; waiting for one")
            client.wait_for_workers(1)

    def finish(future: Any, file: Path | None) -> bytes:
        try:
            while not future.done():
                try:
                    future.result(timeout=_CONNECT_SECONDS)
                except TimeoutError:
                    wait_for_a_worker()
            body: bytes = future.result()
        except dask.KilledWorker as error:
            raise RollerError("several workers died on the same pages, perhaps for want of memory") from error
        except ImportError as error:
            raise RollerError(f"Roller {_VERSION} must be installed on every worker: {error}") from error
        except (dask.CancelledError, OSError) as error:
            raise RollerError(
                f"the connection to the scheduler at {address} was lost; run this again to go on"
            ) from error
        if file:
            with replacing(file) as stream:
                stream.write(body)
        return body

    with client:
        wait_for_a_worker()
        pieces = pieces_of(sources, size=_PIECE_BYTES, count=_PIECE_PAGES)
        yield from decoded(task, in_order(pieces, start, lambda: 4 * threads + 4))
    if reused:
        tell(f"{reused} parts were taken from an earlier run, in {parts}")


def remove_parts(parts: Path) -> None:
    for file in parts.glob(f"{'[0-9a-f]' * 32}{_SUFFIX}"):
        file.unlink()
    if not any(parts.iterdir()):
        parts.rmdir()


def _work(wanted: str, task: ExtractionTask, piece: list[Item]) -> bytes:
    if wanted != _VERSION:
        raise RollerError(f"a worker has Roller {_VERSION}; every machine needs Roller {wanted}, as this one has")
    for item in piece:  # or a missing mount would be kept as thousands of unreadable pages
        if isinstance(item, FilePiece) and not Path(item.path).exists():
            raise RollerError(f"a worker cannot see {item.path}; the inputs must be at the same path on every machine")
    return work_on(task, piece)


def _digest(task: ExtractionTask, piece: list[Item]) -> str:
    items = [(item, item.html) if isinstance(item, Page) else item for item in piece]
    return sha256(ascii((_VERSION, Part.__struct_fields__, task, items)).encode()).hexdigest()[:32]
