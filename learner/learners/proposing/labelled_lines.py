"""Joins labelled lines into records where no element holds each record: "Name: …", "Phone: …", "Name: …"."""

import re
from collections import Counter
from itertools import islice, pairwise

from learner.dataset.page.outline import Outline
from learner.dataset.page.text import TEXT, attribute_text, reader_text

_Siblings = tuple[int, ...]
_LABEL = re.compile(r"([^\W\d][^:：]{0,40})([:：].*)?")
_LABELLED = 0.8
"""The share of the lines that must have a label."""
_USUAL = 0.6
"""The share of the records that at least two labels must be in."""


def joined_by_labels(outline: Outline, lines: list[_Siblings]) -> list[_Siblings]:
    """A record for each round of the lines' labels or, if those do not come round again, the lines as they are."""
    labels = [_label(outline, line) for line in lines]
    if len(lines) < 4 or not labels[0] or sum(map(bool, labels)) < _LABELLED * len(lines):
        return lines
    rounds: list[list[str]] = []
    records: list[_Siblings] = []
    for line, label in zip(lines, labels, strict=True):
        # A label that comes twice running has two values. The first label, or one that comes back, begins a record.
        is_next = label == labels[0] or (label and label != rounds[-1][-1] and label in rounds[-1])
        if is_next or outline.parents[line[0]] != outline.parents[records[-1][0]]:
            rounds.append([])
            records.append(())
        rounds[-1].append(label)
        records[-1] += line
    counts = Counter(label for some in rounds for label in set(some) if label)
    usual = sum(count >= max(2, _USUAL * len(rounds)) for count in counts.values())
    has_holders = len({outline.parents[record[0]] for record in records}) == len(records)
    return lines if usual < 2 or has_holders else _with_headings(outline, records)


def _label(outline: Outline, line: _Siblings) -> str:
    """The line's first words, if they end in a colon, are a term, or are the first of a row's two cells."""
    top = line[0]
    texts = (node for node in range(top, outline.ends[line[-1]]) if outline.tags[node] == TEXT)
    first, second, *_ = *(reader_text(outline.nodes[node]) for node in islice(texts, 2)), "", ""
    found = _LABEL.fullmatch(first + ":" * second.startswith((":", "：")))
    is_pair = outline.tags[top] == "tr" and len(line) == 1 and len(outline.children(top)) == 2
    return found[1] if found and (found[2] or is_pair or outline.tags[top] == "dt") else ""


def _with_headings(outline: Outline, records: list[_Siblings]) -> list[_Siblings]:
    """Each record with the sibling before it, if all have a like one and it cannot be the end of the record before."""
    siblings = {parent: outline.children(parent) for parent in {outline.parents[record[0]] for record in records}}
    before = {later: node for some in siblings.values() for node, later in pairwise(some)}
    taken = {node for record in records for node in record}
    headings = [before[record[0]] for record in records if record[0] in before]

    def look(node: int) -> tuple[str, str, int]:
        classes = "" if outline.tags[node] == TEXT else attribute_text(outline.nodes[node], "class")
        return outline.tags[node], classes, len(outline.children(node))

    looks = set(map(look, headings))
    trails = any(look(node) in looks for node, earlier in before.items() if earlier == records[-1][-1])
    if len(headings) < len(records) or len(looks) > 1 or trails or not taken.isdisjoint(headings):
        return records
    return [(heading, *record) for heading, record in zip(headings, records, strict=True)]
