"""Learns what the pages of a template have in common."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from learner.dataset.outline import Outline, outline_of
from learner.dataset.page import Page
from learner.dataset.pinning import PinnedRecord
from learner.dataset.text import TEXT
from learner.rules.profile import Build, Landmark, Profile

LANDMARKS = 12
_BUILD_NAMES = 8
_BUILD_REACH = 6
_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,2}")


def class_names(outline: Outline, node: int) -> list[str]:
    return (outline.nodes[node].attrs.get("class") or "").split() if outline.tags[node] != TEXT else []


def learn_build(pages: Sequence[tuple[Page, list[PinnedRecord]]]) -> Build:
    """Class names that all the pages have on or near their values. Short ones, like "row", may outlive a build."""
    found: list[dict[str, None]] = []
    for page, records in pages:
        outline, steps = outline_of(page), dict[str, None]()
        for node in (label.chosen.first for record in records[:3] for _, label in record.walk()):
            for up in range(min(outline.depths[node], _BUILD_REACH)):
                steps.update(dict.fromkeys(class_names(outline, outline.above(node, outline.depths[node] - up))))
        found.append(steps)
    names = [name for name in found[0] if all(name in steps for steps in found)]
    if len(names) < 2:  # one name may be gone because its slot is absent
        counts = [Counter(_all_class_names(page)) for page, _ in pages]
        names += [name for name, _ in counts[0].most_common() if all(name in count for count in counts)]
    names = sorted(dict.fromkeys(names), key=lambda name: (len(name) < 5, name not in found[0]))
    return Build(tuple(names[:_BUILD_NAMES]))


def _all_class_names(page: Page) -> Iterator[str]:
    return (name for element in page.tree.css("[class]") for name in (element.attrs.get("class") or "").split())


def learn_profile(pages: Sequence[tuple[Page, list[PinnedRecord]]]) -> Profile:
    """`pages` all have records."""
    nearness = [_landmarks(outline_of(page), records) for page, records in pages]
    shared = [mark for mark in nearness[0] if all(mark in one for one in nearness)]
    shared.sort(key=lambda mark: (max(one[mark] for one in nearness), not mark.text, not mark.name, mark))
    if shared:  # far from the values lie the header and the footer, which an error page has too
        near = [mark for mark in shared if all(one[mark] < 100 for one in nearness)]
        shared = near if len(near) > 1 else shared[:3]
    chosen = {(mark.tags, mark.text): mark for mark in reversed(shared[: 3 * LANDMARKS])}
    landmarks = [mark for mark in shared if chosen.get((mark.tags, mark.text)) == mark][:LANDMARKS]
    slots = [dict.fromkeys(path[0] for record in records for path, _ in record.walk()) for _, records in pages]
    usual = tuple(slot for slot in slots[0] if all(slot in one for one in slots))
    return Profile(tuple(landmarks), learn_build(pages), usual)


def _landmarks(outline: Outline, records: list[PinnedRecord]) -> dict[Landmark, int]:
    """Each landmark with its steps from the nearest value; 100 more outside the element that holds all values."""
    values = {label.chosen.first for record in records[:5] for _, label in record.walk()}
    visible = [node for node in values if outline.veils[node] < 0] or list(values)
    region = outline.meeting(min(visible), max(visible))
    while region and outline.ends[region] - region < 8:
        region = outline.parents[region]
    steps = dict.fromkeys(values, 0)
    queue = sorted(values)
    nearness: dict[Landmark, int] = {}
    for node in queue:
        for mark in _marks(outline, node, node in values):
            nearness.setdefault(mark, steps[node] + (0 if outline.holds(region, node) else 100))
        if len(queue) < 1500:
            for neighbour in (outline.parents[node], *outline.children(node)[:40]):
                if neighbour > 0 and neighbour not in steps:
                    steps[neighbour] = steps[node] + 1
                    queue.append(neighbour)
    return nearness


def _marks(outline: Outline, node: int, is_value: bool) -> Iterator[Landmark]:
    element = outline.parents[node] if outline.tags[node] == TEXT else node
    parent = outline.parents[element]
    if outline.veils[node] >= 0 or parent <= 0:
        return
    if node != element:
        text = (outline.nodes[node].text_content or "").strip()
        if not is_value and len(text) < 30 and (words := _WORDS.match(text)):
            yield Landmark((outline.tags[element],), text=words[0])
        return
    # A new build may wrap the whole page, so what stands right under the body is not told by its parent.
    tags = (outline.tags[element],) if outline.tags[parent] == "body" else (outline.tags[parent], outline.tags[element])
    yield Landmark(tags)
    for name in class_names(outline, element)[:3]:
        yield Landmark(tags, name)
