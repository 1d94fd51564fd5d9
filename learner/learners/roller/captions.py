"""Captions: the fixed texts of a template that name a value, such as "Weight" before it or "PDF" on its link."""

from collections.abc import Sequence
from typing import NamedTuple

from learner.features.nearby_text import first_of_run, is_label, label_key, neighbouring_text
from learner.learners.roller.scopes import ExamplePage

_OFTEN = 3
"""A text that occurs this often under one tag path of a page is part of the template."""
_NEARLY_HALF = 0.45
_LONGEST = 40
_LISTED = ("a", "span")


class Caption(NamedTuple):
    """A text that names a value: its `label_key`, and the tag path of its text node."""

    key: str
    path: int
    is_label: bool
    """Whether it decides what the value means, so that a node under another caption belongs to another slot."""


def naming_text(page: ExamplePage, node: int, attribute: str | None) -> int | None:
    """The text node that may be a node's caption: a link's own first text, or else the text before the node."""
    outline = page.outline
    if attribute and outline.tags[node] == "a":
        return text if (text := page.first_text(node)) != node else None
    start = first_of_run(outline.nodes[node], page.reading) if outline.tags[node] in _LISTED else outline.nodes[node]
    before = neighbouring_text(start, forward=False)
    return outline.index.get(before.mem_id) if before else None


def caption_of(page: ExamplePage, node: int, attribute: str | None, others: Sequence[ExamplePage]) -> Caption | None:
    """A labelled node's caption, if its naming text is part of the template. `others` are the other example pages."""
    text = naming_text(page, node, attribute)
    if text is None or text in page.whole_values:
        return None
    outline, words = page.outline, page.text_of(text)
    path, own = outline.paths[text], page.first_text(node)
    repeats = page.texts_by_path[path][words]
    holders = {outline.tags[outline.up(text, steps)] for steps in (1, 2)}
    row = outline.row_around(text)
    cells = [outline.tags[cell] for cell in outline.children(row)] if row else []
    heads_row = cells.count("th") == 1 < cells.count("td")  # a name or a rank, as in a table of teams
    in_label_tag = bool(holders & {"th", "dt", "label"}) and not heads_row
    marked = is_label(words) or is_label(page.text_of(own)[:1]) or in_label_tag
    # On the other pages a label stays, while the value changes.
    changed = (other for other in others if not other.texts_by_path[outline.paths[own]][page.text_of(own)])
    stays = [bool(other.texts_by_path[path][words]) for other in changed]
    is_short_phrase = len(words) <= _LONGEST and any(map(str.isalpha, words))
    is_fixed = repeats < _OFTEN and is_short_phrase and 2 * sum(stays) > len(stays)
    if not attribute and (marked or is_fixed or (repeats >= _OFTEN and "b" in holders)):
        return Caption(label_key(words), path, True)
    return Caption(label_key(words), path, False) if repeats >= _OFTEN else None


def differ_in_role(page: ExamplePage, node: int, other: int) -> bool:
    """Whether a neighbour is no further value of a node's slot: its markup or caption differs, or it is fixed text."""
    outline, ours, theirs = page.outline, page.first_text(node), page.first_text(other)
    if outline.paths[ours] != outline.paths[theirs]:
        return True
    mine, its = naming_text(page, node, None), naming_text(page, other, None)
    if mine and its and outline.paths[mine] == outline.paths[its] != outline.paths[ours]:
        return label_key(page.text_of(mine)) != label_key(page.text_of(its))
    peers = page.texts_by_path[outline.paths[theirs]]
    is_fixed = peers[page.text_of(theirs)] >= max(_OFTEN, _NEARLY_HALF * peers.total())
    return is_fixed and page.text_of(ours) != page.text_of(theirs)
