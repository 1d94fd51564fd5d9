"""Learns a template's profile: the landmarks, phrases and class names by which its pages are recognised."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from learner.dataset.annotation import Annotation
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT
from learner.dataset.pinning import PinnedRecord, pin
from learner.dataset.record import walk
from learner.features.nearby_text import is_label
from learner.rules.blank_pages import standing_notices
from learner.rules.profile import Build, Landmark, Profile

LANDMARKS = 12
_PHRASES = 10
_RECORDS = 40
_SHORTEST = 4
"""The fewest bytes of a phrase. A shorter one occurs inside some word of any page."""
_PATH = 4
_BUILD_NAMES = 8
_BUILD_REACH = 6
_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,2}")


def class_names(outline: Outline, node: int) -> list[str]:
    return (outline.nodes[node].attrs.get("class") or "").split() if outline.tags[node] != TEXT else []


def learn_build(pages: Sequence[tuple[Page, list[PinnedRecord]]]) -> Build:
    """The class names that all pages have near their values. Short ones go last, as they may survive a redesign."""
    found: list[dict[str, None]] = []
    for page, records in pages:
        outline, steps = outline_of(page), dict[str, None]()
        for node in (label.chosen.first for record in records[:3] for _, label in record.walk()):
            for up in range(min(outline.depths[node], _BUILD_REACH)):
                steps.update(dict.fromkeys(class_names(outline, outline.up(node, up))))
        found.append(steps)
    names = [name for name in found[0] if all(name in steps for steps in found)]
    if len(names) < 2:  # one name may be gone because its slot is absent
        counts = [Counter(_all_class_names(page)) for page, _ in pages]
        names += [name for name, _ in counts[0].most_common() if all(name in count for count in counts)]
    names = sorted(dict.fromkeys(names), key=lambda name: (len(name) < 5, name not in found[0]))
    return Build(tuple(names[:_BUILD_NAMES]))


def _all_class_names(page: Page) -> Iterator[str]:
    return (name for element in page.tree.css("[class]") for name in (element.attrs.get("class") or "").split())


def fullest(labelled: Sequence[tuple[Page, Annotation]]) -> list[tuple[Page, Annotation]]:
    """The pages that show where a template's values are: the complete ones, or else those with most of the slots.

    On a page with fewer slots, a missing one may just be unlabelled.
    """
    slots = [{slot for slot, _ in walk(annotation.records[:_RECORDS])} for _, annotation in labelled]
    complete = [one for one in labelled if one[1].complete]
    return complete or [one for one, own in zip(labelled, slots, strict=True) if 2 * len(own) > max(map(len, slots))]


def learn_profile(labelled: Sequence[tuple[Page, Annotation]]) -> Profile:
    """The profile of the pages of one template, which all have records."""
    samples = [(page, replace(one, records=one.records[:_RECORDS])) for page, one in fullest(labelled)]
    pages = list(zip((page for page, _ in samples), pin(samples), strict=True))
    incomplete = [page for page, _ in labelled if page not in dict(pages)]
    surveys = [_Survey(page, records) for page, records in pages]
    shared = [mark for mark in surveys[0].steps if all(mark in survey.steps for survey in surveys)]
    shared = [mark for mark in shared if all(page.tree.css_first(mark.selector(named=True)) for page in incomplete)]
    shared.sort(key=lambda mark: (max(one.steps[mark] for one in surveys) - 2 * bool(mark.name or mark.text), mark))
    distinct = list({(mark.tags, mark.text): mark for mark in reversed(shared)}.values())
    distinct.sort(key=shared.index)
    # An error page has the site's header and footer too.
    texts, markup = ([mark for mark in distinct if bool(mark.text) == wanted] for wanted in (True, False))
    texts = [mark for mark in texts if mark.tags != ("a",)]  # links near the values tend to be data
    distinctive = list(islice(filter(surveys[0].is_only_near_values, texts), LANDMARKS // 2))
    distinctive += islice(filter(surveys[0].is_only_near_values, markup), LANDMARKS - len(distinctive))
    slots = [dict.fromkeys(path[0] for record in records for path, _ in record.walk()) for _, records in pages]
    usual = tuple(slot for slot in slots[0] if all(slot in one for one in slots))
    landmarks = distinctive if len(distinctive) > 1 else distinct[:3]
    notices = standing_notices(page for page, _ in pages)
    return Profile(tuple(landmarks), _phrases(surveys), learn_build(pages), usual, len(distinctive) > 1, notices)


class _Survey:
    """The landmarks of one page, each with its steps from the nearest value."""

    def __init__(self, page: Page, records: list[PinnedRecord]) -> None:
        self.page, self.outline = page, outline_of(page)
        outline = self.outline
        self.values = {label.chosen.first for record in records for _, label in record.walk()}
        # What stands where the values do may be the values of records that nobody labelled.
        self._value_paths = {outline.paths[node] for node in self.values}
        visible = [node for node in self.values if outline.veils[node] < 0] or list(self.values)
        self.region = outline.meeting(min(visible), max(visible))
        while outline.depths[self.region] > 2 and outline.ends[self.region] - self.region < 12:
            self.region = outline.parents[self.region]
        queue = sorted(visible)[:40]
        reached = dict.fromkeys(queue, 0)
        self.steps: dict[Landmark, int] = {}
        for node in queue:
            for mark in self._marks(node):
                self.steps.setdefault(mark, reached[node])
            for neighbour in (outline.parents[node], *outline.children(node)[:40]) if len(queue) < 600 else ():
                if neighbour > 0 and neighbour not in reached and outline.holds(self.region, neighbour):
                    reached[neighbour] = reached[node] + 1
                    queue.append(neighbour)

    def is_only_near_values(self, mark: Landmark) -> bool:
        selector = f"{mark.selector(named=False)}, {mark.selector(named=True)}"
        found = (self.outline.index.get(one.mem_id, -1) for one in self.page.tree.css(selector))
        return all(self.outline.holds(self.region, node) for node in found)

    def _marks(self, node: int) -> Iterator[Landmark]:
        outline = self.outline
        if outline.tags[node] == TEXT:
            yield from filter(None, [self._phrase(node)])
            return
        # A redesign may wrap the whole page in a new element, so no landmark includes the body.
        tags = [outline.tags[outline.above(node, depth)] for depth in range(2, outline.depths[node] + 1)[-_PATH:]]
        if tags and outline.veils[node] < 0:
            yield Landmark(tuple(tags))
            yield from (Landmark(tuple(tags), name) for name in class_names(outline, node)[:3])

    def phrases(self) -> dict[Landmark, None]:
        texts = (node for node, tag in enumerate(self.outline.tags) if tag == TEXT)
        return dict.fromkeys(filter(None, map(self._phrase, texts)))

    def _phrase(self, node: int) -> Landmark | None:
        outline = self.outline
        text = (outline.nodes[node].text_content or "").strip()
        data = node in self.values or (outline.paths[node] in self._value_paths and not is_label(text))
        words = _WORDS.match(text) if len(text) < 60 and not data and outline.veils[node] < 0 else None
        tag = outline.tags[outline.parents[node]]
        if not words or len(words[0].encode()) < _SHORTEST:
            return None
        return Landmark((tag,) if tag != "body" else (), text=words[0])


def _phrases(surveys: list[_Survey]) -> tuple[Landmark, ...]:
    """The longest of the texts that all pages have near their start and end, where most text is fixed."""
    found = [survey.phrases() for survey in surveys]
    shared = [mark for mark in found[0] if all(mark in one for one in found)]
    edges = dict.fromkeys(shared[:_PHRASES] + shared[-_PHRASES:])
    return tuple(sorted(edges, key=lambda mark: -len(mark.text))[:_PHRASES])
