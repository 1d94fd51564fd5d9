"""Guesses the unlabelled records of a list, so that a rule is learnt from the whole page and not from its first rows.

A guessed record has nodes that correspond to a labelled record's, with similar texts in them. Guesses keep a rule from
resting on accidents of the labelled records, and show where a record ends and which of its values is a heading.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from learner.dataset.page.text import BLOCKS
from learner.dataset.pinning import PinnedRecord, within
from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.patterns import ModelRecord, SimilarRecord, slots_of
from learner.learners.roller.guessing.similar_records import RecordFinder
from learner.learners.roller.scopes import Apart, ExamplePage, Scope

_ROUNDS = 10
_LEADS = 3
_EXAMPLES = 30
_OCCURRENCES = 50
_HOLDERS = 4


def guess_records(parents: Sequence[Scope], path: SlotPath, apart: Apart, *, fill_only: bool) -> None:
    """Adds guessed records, and guessed labels in the records that lack some, to the scopes that are not complete.

    It adds nothing unless some scope then has several records. A complete page shows what a record is better than
    guesses do, so where there is one, or with `fill_only`, only the labelled records get their missing slots.
    """
    unfinished = [scope for scope in parents if not scope.is_complete(path)]
    incomplete = [scope for scope in unfinished if scope.children]
    complete = [scope for scope in parents if scope.children and scope not in incomplete]
    complete.sort(key=lambda scope: -len(scope.children))
    sizes = [max((len(scope.children) for scope in scopes), default=0) for scopes in (complete, incomplete)]
    is_settled = sizes[0] >= min(max(sizes), 2) > 0
    if not incomplete or (is_settled and sizes[0] == 1):
        return
    finder = _finder([*complete[:1], *incomplete], path, apart, list(dict.fromkeys(scope.page for scope in parents)))
    if finder is None:
        return
    if is_settled or fill_only:
        for scope in incomplete:
            scope.children = _merged(scope, path, finder.find(scope).records)[: len(scope.children)]
    elif sizes[1] > 1 or any(_is_list(finder.find(scope).records) for scope in unfinished):
        for scope in unfinished:
            found = finder.find(scope)
            scope.children, scope.unsure = _merged(scope, path, found.records), sorted(found.unsure)


def _is_list(found: list[SimilarRecord]) -> bool:
    """Whether the records found from one labelled record form a list: most slots repeat, one record after another.

    On a page about one thing some parts repeat too, such as the rows of its table of facts.
    """
    if len(found) < 2:
        return False
    model, columns = found[0].model, defaultdict[SlotPath, set[int]](set)
    for record in found:
        for slot, match in record.matches.items():
            columns[slot].add(match.node)
    repeating = {slot for slot in model.nodes if len(columns[slot]) > 1}
    parts = [{model.nodes[slot].node for slot in slots} for slots in (repeating, model.nodes.keys() - repeating)]
    frequent = [slot for slot in repeating if 2 * len(columns[slot]) > len(found)]
    spans = [nodes for one in found if (nodes := [one.matches[slot].node for slot in frequent if slot in one.matches])]
    in_turn = sum(max(before) <= min(after) for before, after in pairwise(spans))
    is_long = len({tuple(match.text for match in one.matches.values()) for one in found}) > 1 + 2 * bool(parts[1])
    return is_long and len(parts[0]) > len(parts[1]) and 2 * in_turn >= len(found) - 1


def _finder(scopes: list[Scope], path: SlotPath, apart: Apart, pages: list[ExamplePage]) -> RecordFinder | None:
    """A finder whose models suffice to find the labelled records.

    The first model is the record with the most slots. A labelled record that the finder misses becomes a further model,
    and one that has a further slot is completed with guesses and becomes the first.
    """

    def as_models(records: Iterable[tuple[Scope, PinnedRecord]]) -> list[ModelRecord]:
        fullest = sorted(records, key=lambda one: -len(slots_of(one[1])))[:_EXAMPLES]
        return [model for scope, record in fullest if (model := ModelRecord(scope.page, record, apart)).own]

    def is_fuller(model: ModelRecord) -> bool:
        slots = model.nodes.keys()
        return any(slots > old.nodes.keys() for old in models) and not any(slots <= old.nodes.keys() for old in models)

    examples = as_models((scope, record) for scope in scopes for record in scope.children)
    # Of equally full records, one with an optional slot finds the fewest.
    leads = {frozenset(one.nodes): one for one in reversed(examples) if len(one.nodes) == len(examples[0].nodes)}
    finders = [RecordFinder([lead], examples, pages) for lead in list(leads.values())[::-1][:_LEADS]]
    finder = max(finders, key=lambda one: sum(len(one.find(scope).records) for scope in scopes), default=None)
    for _ in range(_ROUNDS if finder else 0):
        assert finder is not None
        models = finder.models
        merged = ((scope, _merged(scope, path, finder.find(scope).records)) for scope in scopes)
        records = [(scope, record) for scope, some in merged for record in some[: len(scope.children)]]
        filled, missed = (as_models(one for one in records if one[1].searched == kind) for kind in (True, False))
        if fuller := next(filter(is_fuller, filled), None):
            models = [fuller, *(old for old in models if not old.markup <= fuller.markup)]
        elif other := next((one for one in missed if not any(one.markup <= old.markup for old in models)), None):
            models = [*models, other]
        else:
            break
        finder = RecordFinder(models, examples, pages)
    return finder


def _merged(scope: Scope, path: SlotPath, found: list[SimilarRecord]) -> list[PinnedRecord]:
    """The scope's labelled records, each completed from the found record that it matches, then the other found ones."""
    page, free = scope.page, dict.fromkeys(found)
    holding: dict[tuple[SlotPath, int], list[SimilarRecord]] = defaultdict(list)
    for one in found:
        for slot, match in one.matches.items():
            holding[slot, match.node].append(one)
    records = {record: record for record in scope.children}
    for record in sorted(scope.children, key=lambda record: -len(slots_of(record))):
        votes: dict[SimilarRecord, float] = defaultdict(float)
        for slot, label in record.walk():
            chosen = _holders(page, [label.chosen.first])
            for node in chosen | _holders(page, (one.first for one in label.occurrences[:_OCCURRENCES])):
                for one in filter(free.__contains__, holding.get((slot, node), ())):
                    votes[one] += (1 + (node in chosen)) / len(holding[slot, node])
        same = max(votes, key=votes.__getitem__) if votes else _enclosing(page, record, found)
        if same is not None and same in free:
            records[record] = _with_guesses(page, record, same)
            del free[same]
    given = (label for record in records.values() for _, label in record.walk() if not label.guessed)
    labelled = _holders(page, (label.chosen.first for label in given))
    slots = {slot for slot, _ in holding}
    refused = {slot: _holders(page, (node for node, _ in page.rejected((*path, *slot)))) for slot in slots}
    guessed = []
    for one in free:
        kept = {slot: match for slot, match in one.matches.items() if match.node not in refused[slot]}
        if 2 * len(kept) >= len(one.matches) and one.key not in labelled:
            guessed.append(_with_guesses(page, PinnedRecord({}, {}, guessed=True), replace(one, matches=kept)))
    return [*records.values(), *guessed]


def _holders(page: ExamplePage, nodes: Iterable[int]) -> dict[int, None]:
    """The nodes and their nearest ancestors, any of which may have been matched for a value."""
    return dict.fromkeys(page.outline.up(node, steps) for node in nodes for steps in range(_HOLDERS))


def _enclosing(page: ExamplePage, record: PinnedRecord, found: list[SimilarRecord]) -> SimilarRecord | None:
    """The found record around a labelled one that matches none, as its label is for a new slot or a further value."""
    outline, node = page.outline, next(record.walk())[1].chosen.first

    # Where records have no element each, the slot comes first in them if a similar node precedes the first record.
    first = min((match.node for one in found[:1] for match in one.matches.values()), default=0)
    same_path = (one for one in range(outline.meeting(first, node), first) if outline.paths[one] == outline.paths[node])
    leads = any(page.names(outline.up(one, 1)) == page.names(outline.up(node, 1)) for one in same_path)

    def nearness(one: SimilarRecord) -> tuple[int, bool, int]:
        return outline.depths[outline.meeting(one.key, node)], (node < one.key) == leads, -abs(one.key - node)

    nearest = max(found, key=nearness, default=None)
    if nearest is None:
        return None
    around = outline.meeting(nearest.key, node)
    is_inside = sum(outline.holds(around, one.key) for one in found) == 1
    if slots_of(record) - nearest.matches.keys():
        # A label beside a record must not lie in a similar block, which may be a record that was not found.
        ours, theirs = (outline.above(one, outline.depths[around] + 1) for one in (node, nearest.key))
        has_like_key = outline.paths[nearest.key] in outline.paths[ours : outline.ends[ours]]
        is_other_block = ours != theirs and outline.tags[ours] == outline.tags[theirs] and outline.tags[ours] in BLOCKS
        return None if is_other_block and has_like_key and not is_inside else nearest
    paths = {outline.paths[page.first_text(one.node)] for one in nearest.matches.values()}
    lacks_slots = slots_of(record) < nearest.model.nodes.keys()
    return nearest if (is_inside or outline.paths[node] in paths) and lacks_slots else None


def _with_guesses(page: ExamplePage, record: PinnedRecord, found: SimilarRecord) -> PinnedRecord:
    """A copy of the record with a guessed label for each slot that it has no label for."""
    filled = replace(record, labels=dict(record.labels), nested=dict(record.nested), anchor=found.key, searched=True)
    for slot, match in found.matches.items():
        if slot[0] in record.labels:
            # Of a value's occurrences, the one in this record's column is meant.
            label, span = record.labels[slot[0]][0], range(match.node, page.outline.ends[match.node])
            if label.chosen.first not in span:
                label.chosen = next(iter(within(label.occurrences, span)), label.chosen)
        elif slot[0] not in record.nested:
            level = filled
            for name in slot[:-1]:
                level = level.nested.setdefault(name, [PinnedRecord({}, {}, guessed=True)])[0]
            level.labels[slot[-1]] = [found.model.nodes[slot].guess(page, match)]
    return filled
