"""Extracts with several processes on this machine, in the order of the inputs and in flat memory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from learner.dataset.sources import Sources, is_url
from learner.errors import RollerError
from learner.feeds.parallel.pieces import ExtractionTask, Item, Part, decoded, pieces_of, work_on

_PIECE_BYTES = 1 << 20
_PIECE_PAGES = 200


def in_order(
    pieces: Iterable[list[Item]], start: Callable[[list[Item]], Callable[[], bytes]], ahead: Callable[[], int]
) -> Iterator[tuple[list[Item], bytes]]:
    """Each piece with its result. `start` submits one and returns a call that waits for it. At most `ahead()` run."""
    running: deque[tuple[list[Item], Callable[[], bytes]]] = deque()
    for piece in pieces:
        running.append((piece, start(piece)))
        while len(running) > ahead():
            first, result = running.popleft()
            yield first, result()
    for piece, result in running:
        yield piece, result()


def extract_in_processes(task: ExtractionTask, sources: Sources, jobs: int) -> Iterator[Part]:
    """The results for the inputs, in their order. `jobs` of 0 means one process for each core."""
    jobs = jobs or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)
    # A fork starts at once, but is not safe beside threads, such as the browser's.
    may_fork = sys.platform == "linux" and threading.active_count() == 1 and not any(map(is_url, sources.locations))
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork" if may_fork else "spawn"), _prepare)
    pieces = pieces_of(sources, size=_PIECE_BYTES, count=_PIECE_PAGES)
    try:
        results = in_order(pieces, lambda piece: pool.submit(work_on, task, piece).result, lambda: 4 * jobs)
        yield from decoded(task, results)
    except BrokenExecutor as error:
        raise RollerError("a worker process was killed, perhaps for want of memory; try fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
