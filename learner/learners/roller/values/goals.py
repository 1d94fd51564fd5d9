"""What the labels and the guesses say about the nodes from which a slot could be read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from learner.dataset.record import SlotPath
from learner.learners.roller.captions import caption_of, differ_in_role
from learner.learners.roller.conditions.beam_search import Goal
from learner.learners.roller.conditions.candidates import Candidates, bits
from learner.learners.roller.likeness import Likeness
from learner.learners.roller.scopes import Scope
from learner.learners.roller.tiers import DATA, MISTAKE, RISK, SUSPECT
from learner.learners.roller.values.readers import Reader, Target
from learner.rules.slots.assembly import Placement
from learner.rules.slots.repetition import link_kind, repeats

_LISTED = frozenset({"a", "li", "dd"})
"""Tags of which one value in the examples is often several elsewhere."""
_FEW = 5
_SAMPLE = 200
_UNLIKE, _FAR_OFF = 0.5, 0.35
"""The likeness below which a text is no value if it recurs on the pages, and else among many known values."""


@dataclass
class SlotExamples:
    """One slot's values in the records of a level."""

    slot: SlotPath
    scopes: Sequence[Scope]
    targets: Sequence[Target]
    placement: Placement
    table: Callable[[str], Candidates]
    usual: bool
    """Whether every finished record has the slot."""
    several: bool

    def goal(self, reader: Reader, targets: list[Target], *, partial: bool) -> Goal:
        """What a rule for some of the targets should cover. `partial` if other rules see to the rest."""
        table = self.table(reader.tag)

        def rows(target: Target) -> int:
            return reduce(or_, (table.mask(target.scope, reach.node) for reach in reader.reaches.get(target, ())), 0)

        given = [rows(target) for target in targets if not target.label.guessed]
        guessed = [rows(target) for target in targets if target.label.guessed]
        goal = Goal(given, likely=guessed) if given else Goal(guessed)
        others = _readable(table, reader) & ~reduce(or_, map(rows, self.targets))
        labelled = {target.scope for target in self.targets}
        filled = foreign = 0
        for scope in self.scopes:
            mask = table.masks[scope] & others
            if scope.is_complete(self.slot):
                goal.wrong |= mask
            else:
                foreign |= mask & _labelled_otherwise(table, scope, reader, self.slot[-1])
                if scope in labelled:
                    filled |= mask
                elif not (scope.record and scope.record.searched):
                    goal.wanted.append(mask)
            for node, attribute in scope.page.rejected(self.slot):
                if bool(attribute) == (reader.source.kind in ("attribute", "image", "json")):
                    goal.wrong |= _holding(table, scope, node) & others
        # A record that is labelled in part may have more values like those given.
        goal.doubtful = [(filled & ~self._kin(table, reader, filled), SUSPECT), (foreign, MISTAKE)]
        goal.cost_of_none = 0 if partial else DATA if self.usual else RISK
        goal.cost_of_several = 0 if self.several or reader.tag in _LISTED else RISK
        return goal

    def unlike(self, reader: Reader, covered: int) -> int:
        """The covered rows, in records that have no label for the slot, whose texts or labels are unlike its own."""
        table, labelled = self.table(reader.tag), {target.scope for target in self.targets}
        unlabelled = (scope for scope in self.scopes if scope not in labelled and not scope.is_complete(self.slot))
        rows = covered & sum(table.masks[scope] for scope in unlabelled)
        texts = {
            bit: text
            for bit in islice(bits(rows), _SAMPLE)
            for _, text in reader.source.read(table.rows[bit][0].page.outline.nodes[table.rows[bit][1]])
        }
        counts, likeness = Counter(texts.values()), self._likeness
        least = _FAR_OFF if len(self.targets) >= 2 * _FEW else 0
        home = self.targets[0].scope.page.texts_by_path.values()

        def is_unlike(text: str) -> bool:
            is_template = counts[text] > 1 and any(some[text] for some in home)
            return not likeness.form.admits(text) or likeness(text) < (_UNLIKE if is_template else least)

        known = [(one.scope, reader.reaches[one][0].node) for one in self.targets[:_FEW] if one in reader.reaches]
        captions = {caption_of(scope.page, node, None, ()) for scope, node in known}
        labels = {one.key for one in captions if one and one.is_label}
        quotes = any(_quotes_other_slot(one.scope, one.label.value.text, self.slot[-1]) for one in self.targets[:_FEW])

        def has_other_meaning(scope: Scope, node: int, text: str) -> bool:
            caption = caption_of(scope.page, node, None, ()) if labels else None
            is_relabelled = caption is not None and caption.is_label and caption.key not in labels
            return is_relabelled or (not quotes and _quotes_other_slot(scope, text, self.slot[-1]))

        return sum(
            1 << bit
            for bit, text in texts.items()
            if text and (is_unlike(text) or has_other_meaning(*table.rows[bit], text))
        )

    @cached_property
    def _likeness(self) -> Likeness:
        labels = (target.label for target in self.targets)
        return Likeness([label.value.text for label in labels if not label.guessed or label.chosen.whole])

    def _kin(self, table: Candidates, reader: Reader, rows: int) -> int:
        """Those of the rows that may be further values: they have a labelled node's form and stand with one."""
        labelled: dict[Scope, list[int]] = defaultdict(list)
        for target, reaches in reader.reaches.items():
            labelled[target.scope] += (reach.node for reach in reaches[:_FEW])
        listed = {_kind(scope, node) for scope, nodes in labelled.items() if len(nodes) > 1 for node in nodes}

        def is_kin(scope: Scope, node: int) -> bool:
            nodes, kind = scope.page.outline.nodes, _kind(scope, node)
            like = (other for other in labelled[scope][:_FEW] if _kind(scope, other) == kind)
            beside = (other for other in like if self.several or repeats(nodes[other], nodes[node]))
            return (self.several and kind in listed) or any(not differ_in_role(scope.page, one, node) for one in beside)

        kin = {
            scope: [bit for bit in bits(rows & table.masks[scope]) if is_kin(*table.rows[bit])] for scope in labelled
        }
        if not self.several and _are_fixed([[table.rows[bit] for bit in some] for some in kin.values()]):
            return 0
        return sum(
            1 << bit
            for scope, some in kin.items()
            if not _has_exact_list(scope, reader, [table.rows[bit][1] for bit in some])
            for bit in some
        )


def _quotes_other_slot(scope: Scope, text: str, slot: str) -> bool:
    """Whether a text is mostly the record's value for another slot, as "by Jane Austen" is its author."""
    labels = scope.record.walk() if scope.record else ()
    values = (label.value.text for path, label in labels if path != (slot,) and not label.guessed)
    return any(2 * len(value) > len(text) and value in text and any(map(str.isalpha, value)) for value in values)


def _are_fixed(neighbours: list[list[tuple[Scope, int]]]) -> bool:
    """Whether each record has the same one or two neighbours of its value, or very many have just as many.

    A slot has more values in one record than in the next, and other ones.
    """
    texts = {tuple(scope.page.text_of(scope.page.first_text(node)) for scope, node in some) for some in neighbours}
    is_steady = set(map(len, neighbours)) in ({1}, {2})
    return is_steady and (len(neighbours) >= _FEW or len(neighbours) > 1 == len(texts))


def _has_exact_list(scope: Scope, reader: Reader, kin: list[int]) -> bool:
    """Whether a record's several values stand together somewhere with no more, though elsewhere they have more."""
    parents = scope.page.outline.parents
    reaches = (some for target, some in reader.reaches.items() if target.scope is scope) if kin else ()
    homes = [{parents[reach.node] for reach in some} for some in reaches]
    together = set.intersection(*homes) if len(homes) > 1 else set()
    return len(together) > 1 and not together <= {parents[node] for node in kin}


def _readable(table: Candidates, reader: Reader) -> int:
    """The rows that give any text. To cover the others does no harm."""
    if reader.source.kind == "text":
        return table.with_text
    if reader.source.kind in ("line", "run"):
        return table.everything
    rows = enumerate(table.rows)
    return sum(
        1 << bit
        for bit, (scope, node) in rows
        if any(text for _, text in reader.source.read(scope.page.outline.nodes[node]))
    )


def _holding(table: Candidates, scope: Scope, node: int) -> int:
    mask = 0
    while node >= 0 and not mask:
        mask, node = table.mask(scope, node), scope.page.outline.parents[node]
    return mask


def _labelled_otherwise(table: Candidates, scope: Scope, reader: Reader, slot: str) -> int:
    """The rows whose whole text is labelled as another slot."""
    labels = scope.record.walk() if scope.record and reader.source.kind == "text" and not reader.cuts else ()
    places = (label.chosen for path, label in labels if path != (slot,) and not label.guessed)
    return reduce(or_, (_holding(table, scope, one.first) for one in places if one.whole and not one.attribute), 0)


def markup_of(scope: Scope, node: int) -> Hashable:
    """The tags above a node, and its classes."""
    return scope.page.outline.paths[node], frozenset(scope.page.keys("class", node))


def _kind(scope: Scope, node: int) -> Hashable:
    """Its markup, the kind of page that it links to and, in a table, its column."""
    outline = scope.page.outline
    columns = (outline.ranks[one] for one in (node, outline.parents[node]) if outline.tags[one] == "td")
    return markup_of(scope, node), link_kind(outline.nodes[node]), *columns
