"""How much memory parsed pages take, and a cache of them that keeps within a bound."""

from collections.abc import Hashable

from cachetools import LRUCache

from learner.dataset.page import Page as Document
from learner.utilities.limits import MEGABYTE

KEPT_BYTES = 700 * MEGABYTE


def memory_of(document: Document) -> int:
    """About what it takes once the studio and the learner have been through it."""
    return 1000 * document.html.count("<") + 10 * len(document.html)


def new_cache() -> "LRUCache[Hashable, Document]":
    """It keeps 200 pages at most, and one however large."""
    return LRUCache(KEPT_BYTES, lambda document: min(max(memory_of(document), KEPT_BYTES // 200), KEPT_BYTES))
