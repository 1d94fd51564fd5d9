"""Work that mostly waits, done by several threads at once."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def mapped_ahead(work: Callable[[T], R], items: Iterable[T], *, threads: int) -> Iterator[R]:
    """As `map`, with the next few items under way. Unlike a pool's threads, these do not hold up the end at Ctrl-C."""

    def run(item: T, result: Future[R]) -> None:
        try:
            result.set_result(work(item))
        except BaseException as error:
            result.set_exception(error)

    under_way: deque[Future[R]] = deque()
    for item in items:
        under_way.append(Future())
        threading.Thread(target=run, args=(item, under_way[-1]), daemon=True).start()
        if len(under_way) >= threads:
            yield under_way.popleft().result()
    yield from (result.result() for result in under_way)


def take_standard_input() -> int:
    """Moves standard input to a new file number, on which a thread may wait, and returns that.

    On Windows, importing numpy or scipy hangs while another thread waits on standard input itself.
    """
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return pipe
