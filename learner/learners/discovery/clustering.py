"""Groups pages by template before anything is labelled, from a sketch of each that is small enough to store."""

from collections.abc import Sequence
from hashlib import shake_128

import numpy as np

from learner.dataset.page.document import Page
from learner.learners.discovery.similarity import shape

ALIKE = 0.5
"""The likeness from which pages count as one template."""
_HASHES = 128
_CLUSTERED = 400
"""The most sketches that are compared in all pairs. Any others join the nearest of these."""


def sketch(page: Page) -> bytes:
    """A MinHash of the page's shape: two sketches agree in about the share of the shapes that the pages share."""
    hashes = b"".join(shake_128(kind.encode()).digest(4 * _HASHES) for kind in shape(page) or {""})
    return bytes(np.frombuffer(hashes, "<u4").reshape(-1, _HASHES).min(axis=0).tobytes())


def likeness(one: bytes, others: Sequence[bytes]) -> list[float]:
    """The likeness of a sketch to each of the others, from 0 to 1."""
    return list((_matrix(others) == _matrix([one])).mean(axis=1).tolist())


def cluster(sketches: Sequence[bytes]) -> list[int]:
    """Each page's template, numbered in the order in which the templates first come."""
    distinct = list(dict.fromkeys(sketches))
    sample = _matrix(distinct[:: len(distinct) // (_CLUSTERED + 1) + 1])
    distances = np.array([(sample != row).mean(axis=1) for row in sample])
    if not (distances >= 1 - ALIKE).any() and len(sample) == len(distinct):
        return [0] * len(sketches)
    from sklearn.cluster import AgglomerativeClustering  # takes a second, which a site of one template is spared

    clustering = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=1 - ALIKE)
    found = clustering.fit_predict(distances)
    nearest = {one: found[(sample == _matrix([one])).sum(axis=1).argmax()] for one in distinct}
    numbers: dict[int, int] = {}
    return [numbers.setdefault(nearest[one], len(numbers)) for one in sketches]


def _matrix(sketches: Sequence[bytes]) -> "np.typing.NDArray[np.uint32]":
    return np.frombuffer(b"".join(one.ljust(4 * _HASHES) for one in sketches), "<u4").reshape(-1, _HASHES)
