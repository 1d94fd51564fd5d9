"""Joins lines into records where no element holds each record: by labels or kinds of value that repeat."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from learner.dataset.page.outline import Outline
from learner.dataset.page.text import TEXT, attribute_text, reader_text
from learner.features.markup import MOST_GRID_COLUMNS
from learner.learners.proposing.text_kinds import kind_of

_Siblings = tuple[int, ...]
_LABEL = re.compile(r"([^\W\d][^:：]{0,40})([:：].*)?")
_LABELLED = 0.8
"""The share of the lines that must have a label."""
_STEADY = 0.9
"""The share of the records whose line at one place must be of one kind."""
_USUAL = 0.6
"""The share of the records that at least two labels must be in."""


def joined_lines(outline: Outline, lines: list[_Siblings]) -> list[_Siblings]:
    """The records that the lines make up or, if each is a record of its own, the lines as they are."""
    return lines if len(lines) < 4 else _by_labels(outline, lines) or _by_rhythm(outline, lines) or lines


def _by_rhythm(outline: Outline, lines: list[_Siblings]) -> list[_Siblings]:
    """Records of lines with one text each, whose kinds come round: words, a code, a price, words, a code, a price."""
    kinds = []
    for line in lines:
        texts = list(islice(_texts(outline, line), 2))
        if len(texts) != 1 or outline.parents[line[0]] != outline.parents[lines[0][0]]:
            return []
        kinds.append("code" if (kind := kind_of(texts[0])) == "number" else kind)
    for size in range(2, min(MOST_GRID_COLUMNS, len(lines) // 3) + 1):
        start = size if set(kinds[:size]) == {"words"} else 0  # a grid's headers
        places = [Counter(kinds[start + at :: size]).most_common(1)[0] for at in range(size)]
        is_steady = all(count >= _STEADY * (len(lines) - start) / size for _, count in places)
        if len(lines) % size == 0 and is_steady and len({kind for kind, _ in places}) > 1:
            return [sum(lines[at : at + size], ()) for at in range(start, len(lines), size)]
    return []


def _by_labels(outline: Outline, lines: list[_Siblings]) -> list[_Siblings]:
    """A record for each round of labels: "Name: …", "Phone: …", "Name: …"."""
    labels = [_label(outline, line) for line in lines]
    if not labels[0] or sum(map(bool, labels)) < _LABELLED * len(lines):
        return []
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
    return [] if usual < 2 or has_holders else _with_headings(outline, records)


def _texts(outline: Outline, line: _Siblings) -> Iterator[str]:
    nodes = range(line[0], outline.ends[line[-1]])
    return (reader_text(outline.nodes[node]) for node in nodes if outline.tags[node] == TEXT)


def _label(outline: Outline, line: _Siblings) -> str:
    """The line's first words, if they end in a colon, are a term, or are the first of a row's two cells."""
    top = line[0]
    first, second, *_ = *islice(_texts(outline, line), 2), "", ""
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
