"""Guesses the unlabelled records of a list, so that a rule is learnt from the whole page and not from its first rows.

A guessed record has nodes that correspond to a labelled record's, with like texts in them. Guesses keep a rule from
resting on accidents of the labelled records, and show where a record ends and which of its values is a heading.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from learner.dataset.page.text import BLOCKS
from learner.dataset.pinning import PinnedRecord, within
from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.patterns import LikeRecord, ModelRecord, slots_of
from learner.learners.roller.guessing.similar_records import RecordFinder
from learner.learners.roller.scopes import Apart, ExamplePage, Scope

_ROUNDS = 10
_LEADS = 3
_EXAMPLES = 30
_PLACES = 50
_HOLDERS = 4


def guess_records(parents: Sequence[Scope], path: SlotPath, apart: Apart, *, fill_only: bool) -> None:
    """Adds guessed records, and guessed labels in the records that lack some, to the scopes that are not complete.

    It adds nothing unless some scope then has several records. A complete page shows what a record is better than
    guesses do, so where there is one, or with `fill_only`, only the begun records are filled up.
    """
    unfinished = [scope for scope in parents if not scope.is_complete(path)]
    begun = [scope for scope in unfinished if scope.children]
    complete = sorted((one for one in parents if one.children and one not in begun), key=lambda one: -len(one.children))
    sizes = [max((len(scope.children) for scope in scopes), default=0) for scopes in (complete, begun)]
    is_settled = sizes[0] >= min(max(sizes), 2) > 0
    if not begun or (is_settled and sizes[0] == 1):
        return
    finder = _finder([*complete[:1], *begun], path, apart, list(dict.fromkeys(scope.page for scope in parents)))
    if finder is None:
        return
    if is_settled or fill_only:
        for scope in begun:
            scope.children = _merged(scope, path, finder.find(scope).records)[: len(scope.children)]
    elif sizes[1] > 1 or any(_is_list(finder.find(scope).records) for scope in unfinished):
        for scope in unfinished:
            found = finder.find(scope)
            scope.children, scope.unsure = _merged(scope, path, found.records), sorted(found.unsure)


def _is_list(found: list[LikeRecord]) -> bool:
    """Whether what is like a lone labelled record is a list: most of its parts repeat, one record after another.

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
    """A finder that finds the labelled records too.

    It starts from the fullest record. A record that it misses becomes a further model, and one that has a further slot
    is filled up and takes the lead.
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


def _merged(scope: Scope, path: SlotPath, found: list[LikeRecord]) -> list[PinnedRecord]:
    """The scope's labelled records, each filled up from the found one that it is, and then the other found ones."""
    page, free = scope.page, dict.fromkeys(found)
    holding: dict[tuple[SlotPath, int], list[LikeRecord]] = defaultdict(list)
    for one in found:
        for slot, match in one.matches.items():
            holding[slot, match.node].append(one)
    records = {record: record for record in scope.children}
    for record in sorted(scope.children, key=lambda record: -len(slots_of(record))):
        votes: dict[LikeRecord, float] = defaultdict(float)
        for slot, label in record.walk():
            chosen = _holders(page, [label.chosen.first])
            for node in chosen | _holders(page, (place.first for place in label.places[:_PLACES])):
                for one in filter(free.__contains__, holding.get((slot, node), ())):
                    votes[one] += (1 + (node in chosen)) / len(holding[slot, node])
        same = max(votes, key=votes.__getitem__) if votes else _around(page, record, found)
        if same is not None and same in free:
            records[record] = _filled(page, record, same)
            del free[same]
    given = (label for record in records.values() for _, label in record.walk() if not label.guessed)
    labelled = _holders(page, (label.chosen.first for label in given))
    slots = {slot for slot, _ in holding}
    refused = {slot: _holders(page, (node for node, _ in page.rejected((*path, *slot)))) for slot in slots}
    guessed = []
    for one in free:
        kept = {slot: match for slot, match in one.matches.items() if match.node not in refused[slot]}
        if 2 * len(kept) >= len(one.matches) and one.key not in labelled:
            guessed.append(_filled(page, PinnedRecord({}, {}, guessed=True), LikeRecord(one.model, one.key, kept)))
    return [*records.values(), *guessed]


def _holders(page: ExamplePage, nodes: Iterable[int]) -> dict[int, None]:
    """The nodes and the few above each that may have been matched for its value."""
    return dict.fromkeys(page.outline.up(node, steps) for node in nodes for steps in range(_HOLDERS))


def _around(page: ExamplePage, record: PinnedRecord, found: list[LikeRecord]) -> LikeRecord | None:
    """The found record in which a begun one lies, whose label is for a new slot or for one of several values."""
    outline, node = page.outline, next(record.walk())[1].chosen.first

    # Where records have no element each, the slot comes first in them if its like stands before the first record.
    first = min((match.node for one in found[:1] for match in one.matches.values()), default=0)
    near = range(outline.meeting(first, node), first)
    leads = any(
        outline.paths[one] == outline.paths[node] and page.names(outline.up(one, 1)) == page.names(outline.up(node, 1))
        for one in near
    )

    def nearness(one: LikeRecord) -> tuple[int, bool, int]:
        return outline.depths[outline.meeting(one.key, node)], (node < one.key) == leads, -abs(one.key - node)

    nearest = max(found, key=nearness, default=None)
    if nearest is None:
        return None
    around = outline.meeting(nearest.key, node)
    is_inside = sum(outline.holds(around, one.key) for one in found) == 1
    if slots_of(record) - nearest.matches.keys():
        # Beside a record, it must not stand in another like it: a row that was not found, say.
        ours, theirs = (outline.above(one, outline.depths[around] + 1) for one in (node, nearest.key))
        is_twin = (
            outline.tags[ours] == outline.tags[theirs]
            and outline.paths[nearest.key] in outline.paths[ours : outline.ends[ours]]
        )
        return nearest if is_inside or not is_twin or ours == theirs or outline.tags[ours] not in BLOCKS else None
    is_kin = any(outline.paths[node] == outline.paths[page.first_text(one.node)] for one in nearest.matches.values())
    return nearest if (is_inside or is_kin) and slots_of(record) < nearest.model.nodes.keys() else None


def _filled(page: ExamplePage, record: PinnedRecord, found: LikeRecord) -> PinnedRecord:
    """A copy of the record with a guessed label for each slot that it has no label for."""
    filled = PinnedRecord(
        dict(record.labels), dict(record.nested), found.key, record.lost, record.guessed, searched=True
    )
    for slot, match in found.matches.items():
        if slot[0] in record.labels:
            # Of the places where a lone value stands, the one in this record's column is meant.
            label, span = record.labels[slot[0]][0], range(match.node, page.outline.ends[match.node])
            if label.chosen.first not in span:
                label.chosen = next(iter(within(label.places, span)), label.chosen)
        elif slot[0] not in record.nested:
            level = filled
            for name in slot[:-1]:
                level = level.nested.setdefault(name, [PinnedRecord({}, {}, guessed=True)])[0]
            level.labels[slot[-1]] = [found.model.nodes[slot].guess(page, match)]
    return filled
