"""A cache of parsed pages that is bounded by the memory that they take."""

from collections.abc import Hashable

from cachetools import LRUCache

from learner.dataset.page import Page as Document
from learner.learners.sampling import memory_of
from learner.utilities.limits import MEGABYTE

KEPT_BYTES = 700 * MEGABYTE


def new_cache() -> "LRUCache[Hashable, Document]":
    """It keeps 200 pages at most, and one however large."""
    return LRUCache(KEPT_BYTES, lambda document: min(max(memory_of(document), KEPT_BYTES // 200), KEPT_BYTES))
