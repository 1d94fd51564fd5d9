"""An index that finds the overlapping places among tens of thousands without trying them all."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from annotator.labelling.places import overlap, span_within, tree_index_of
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator


def _span(locator: Locator) -> tuple[int, int]:
    return locator.span or (0, len(locator.quote))


class PlaceIndex:
    """Places on one page, each a slot and a locator, indexed by node and by position in its text."""

    def __init__(self, places: Iterable[tuple[int, Locator]], page: Page) -> None:
        self._page = page
        self._on: dict[tuple[int, str | None], dict[int, list[Locator]]] = defaultdict(dict)
        """By slot and attribute, and then by node, in the order of the text."""
        self._longest: dict[int, int] = defaultdict(int)
        """By node, where a node has several."""
        for slot, locator in dict.fromkeys(places):
            self._on[slot, locator.attribute].setdefault(locator.node, []).append(locator)
        for nodes in self._on.values():
            for node, some in nodes.items():
                if len(some) > 1:
                    some.sort(key=_span)
                    self._longest[node] = max(self._longest[node], *(len(one.quote) for one in some))
        self._nodes = {slot: sorted(nodes) for (slot, attribute), nodes in self._on.items() if attribute is None}

    def overlapping(self, slot: int, locator: Locator) -> list[Locator]:
        if not (nodes := self._on.get((slot, locator.attribute))):
            return []
        return [one for one in self._around(nodes, slot, locator) if overlap(one, locator, self._page)]

    def _around(self, nodes: dict[int, list[Locator]], slot: int, locator: Locator) -> Iterator[Locator]:
        node = locator.node
        if some := nodes.get(node):
            yield from self._reaching(some, _span(locator)) if len(some) > 1 else some
        if locator.attribute is None:
            parents, ends = tree_index_of(self._page)
            if ends[node] > node + 1:
                labelled = self._nodes[slot]
                for below in labelled[bisect_left(labelled, node + 1) : bisect_left(labelled, ends[node])]:
                    yield from nodes[below]
            while (node := parents[node]) >= 0:
                if some := nodes.get(node):
                    yield from self._reaching(some, span_within(node, locator, self._page)) if len(some) > 1 else some

    def _reaching(self, some: list[Locator], span: tuple[int, int]) -> list[Locator]:
        first = bisect_left(some, (span[0] - self._longest[some[0].node], 0), key=_span)
        return some[first : bisect_left(some, (span[1] + 1, 0), key=_span)]
