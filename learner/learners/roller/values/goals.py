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
from learner.learners.roller.conditions.candidates import Table, bits
from learner.learners.roller.likeness import Likeness
from learner.learners.roller.scopes import Zone
from learner.learners.roller.tiers import DATA, MISTAKE, RISK, SUSPECT
from learner.learners.roller.values.readings import Target, View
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
    zones: Sequence[Zone]
    targets: Sequence[Target]
    placement: Placement
    table: Callable[[str], Table]
    usual: bool
    """Whether every finished record has the slot."""
    several: bool

    def goal(self, view: View, targets: list[Target], *, partial: bool) -> Goal:
        """What a rule for some of the targets should cover. `partial` if other rules see to the rest."""
        table = self.table(view.tag)

        def rows(target: Target) -> int:
            return reduce(or_, (table.mask(target.zone, reach.node) for reach in view.reaches.get(target, ())), 0)

        given = [rows(target) for target in targets if not target.label.guessed]
        guessed = [rows(target) for target in targets if target.label.guessed]
        goal = Goal(given, likely=guessed) if given else Goal(guessed)
        others = _readable(table, view) & ~reduce(or_, map(rows, self.targets))
        labelled = {target.zone for target in self.targets}
        filled = foreign = 0
        for zone in self.zones:
            mask = table.masks[zone] & others
            if zone.is_complete(self.slot):
                goal.wrong |= mask
            else:
                foreign |= mask & _labelled_otherwise(table, zone, view, self.slot[-1])
                if zone in labelled:
                    filled |= mask
                elif not (zone.record and zone.record.searched):
                    goal.wanted.append(mask)
            for node, attribute in zone.sheet.rejected(self.slot):
                if bool(attribute) == (view.source.kind in ("attribute", "image", "json")):
                    goal.wrong |= _holding(table, zone, node) & others
        # A record that is labelled in part may have more values like those given.
        goal.doubtful = [(filled & ~self._kin(table, view, filled), SUSPECT), (foreign, MISTAKE)]
        goal.cost_of_none = 0 if partial else DATA if self.usual else RISK
        goal.cost_of_several = 0 if self.several or view.tag in _LISTED else RISK
        return goal

    def unlike(self, view: View, covered: int) -> int:
        """The covered rows, in records that have no label for the slot, whose texts or labels are unlike its own."""
        table, labelled = self.table(view.tag), {target.zone for target in self.targets}
        unlabelled = (zone for zone in self.zones if zone not in labelled and not zone.is_complete(self.slot))
        rows = covered & sum(table.masks[zone] for zone in unlabelled)
        texts = {
            bit: text
            for bit in islice(bits(rows), _SAMPLE)
            for _, text in view.source.read(table.rows[bit][0].sheet.outline.nodes[table.rows[bit][1]])
        }
        counts, likeness = Counter(texts.values()), self._likeness
        least = _FAR_OFF if len(self.targets) >= 2 * _FEW else 0
        home = self.targets[0].zone.sheet.texts_by_path.values()

        def is_unlike(text: str) -> bool:
            is_template = counts[text] > 1 and any(some[text] for some in home)
            return not likeness.form.admits(text) or likeness(text) < (_UNLIKE if is_template else least)

        known = [(one.zone, view.reaches[one][0].node) for one in self.targets[:_FEW] if one in view.reaches]
        captions = {caption_of(zone.sheet, node, None, ()) for zone, node in known}
        labels = {one.key for one in captions if one and one.is_label}
        quotes = any(_quotes_other_slot(one.zone, one.label.value.text, self.slot[-1]) for one in self.targets[:_FEW])

        def has_other_meaning(zone: Zone, node: int, text: str) -> bool:
            caption = caption_of(zone.sheet, node, None, ()) if labels else None
            is_relabelled = caption is not None and caption.is_label and caption.key not in labels
            return is_relabelled or (not quotes and _quotes_other_slot(zone, text, self.slot[-1]))

        return sum(
            1 << bit
            for bit, text in texts.items()
            if text and (is_unlike(text) or has_other_meaning(*table.rows[bit], text))
        )

    @cached_property
    def _likeness(self) -> Likeness:
        labels = (target.label for target in self.targets)
        return Likeness([label.value.text for label in labels if not label.guessed or label.chosen.whole])

    def _kin(self, table: Table, view: View, rows: int) -> int:
        """Those of the rows that may be further values: they have a labelled node's form and stand with one."""
        labelled: dict[Zone, list[int]] = defaultdict(list)
        for target, reaches in view.reaches.items():
            labelled[target.zone] += (reach.node for reach in reaches[:_FEW])
        listed = {_kind(zone, node) for zone, nodes in labelled.items() if len(nodes) > 1 for node in nodes}

        def is_kin(zone: Zone, node: int) -> bool:
            nodes, kind = zone.sheet.outline.nodes, _kind(zone, node)
            like = (other for other in labelled[zone][:_FEW] if _kind(zone, other) == kind)
            beside = (other for other in like if self.several or repeats(nodes[other], nodes[node]))
            return (self.several and kind in listed) or any(not differ_in_role(zone.sheet, one, node) for one in beside)

        kin = {zone: [bit for bit in bits(rows & table.masks[zone]) if is_kin(*table.rows[bit])] for zone in labelled}
        if not self.several and _are_fixed([[table.rows[bit] for bit in some] for some in kin.values()]):
            return 0
        return sum(
            1 << bit
            for zone, some in kin.items()
            if not _has_exact_list(zone, view, [table.rows[bit][1] for bit in some])
            for bit in some
        )


def _quotes_other_slot(zone: Zone, text: str, slot: str) -> bool:
    """Whether a text is mostly the record's value for another slot, as "by Jane Austen" is its author."""
    labels = zone.record.walk() if zone.record else ()
    values = (label.value.text for path, label in labels if path != (slot,) and not label.guessed)
    return any(2 * len(value) > len(text) and value in text and any(map(str.isalpha, value)) for value in values)


def _are_fixed(neighbours: list[list[tuple[Zone, int]]]) -> bool:
    """Whether each record has the same one or two neighbours of its value, or very many have just as many.

    A slot has more values in one record than in the next, and other ones.
    """
    texts = {tuple(zone.sheet.text_of(zone.sheet.first_text(node)) for zone, node in some) for some in neighbours}
    is_steady = set(map(len, neighbours)) in ({1}, {2})
    return is_steady and (len(neighbours) >= _FEW or len(neighbours) > 1 == len(texts))


def _has_exact_list(zone: Zone, view: View, kin: list[int]) -> bool:
    """Whether a record's several values stand together somewhere with no more, though elsewhere they have more."""
    parents = zone.sheet.outline.parents
    reaches = (some for target, some in view.reaches.items() if target.zone is zone) if kin else ()
    homes = [{parents[reach.node] for reach in some} for some in reaches]
    together = set.intersection(*homes) if len(homes) > 1 else set()
    return len(together) > 1 and not together <= {parents[node] for node in kin}


def _readable(table: Table, view: View) -> int:
    """The rows that give any text. To cover the others does no harm."""
    if view.source.kind == "text":
        return table.with_text
    if view.source.kind in ("line", "run"):
        return table.everything
    rows = enumerate(table.rows)
    return sum(
        1 << bit
        for bit, (zone, node) in rows
        if any(text for _, text in view.source.read(zone.sheet.outline.nodes[node]))
    )


def _holding(table: Table, zone: Zone, node: int) -> int:
    mask = 0
    while node >= 0 and not mask:
        mask, node = table.mask(zone, node), zone.sheet.outline.parents[node]
    return mask


def _labelled_otherwise(table: Table, zone: Zone, view: View, slot: str) -> int:
    """The rows whose whole text is labelled as another slot."""
    labels = zone.record.walk() if zone.record and view.source.kind == "text" and not view.cuts else ()
    places = (label.chosen for path, label in labels if path != (slot,) and not label.guessed)
    return reduce(or_, (_holding(table, zone, one.first) for one in places if one.whole and not one.attribute), 0)


def markup_of(zone: Zone, node: int) -> Hashable:
    """The tags above a node, and its classes."""
    return zone.sheet.outline.paths[node], frozenset(zone.sheet.keys("class", node))


def _kind(zone: Zone, node: int) -> Hashable:
    """Its markup, the kind of page that it links to and, in a table, its column."""
    outline = zone.sheet.outline
    columns = (outline.ranks[one] for one in (node, outline.parents[node]) if outline.tags[one] == "td")
    return markup_of(zone, node), link_kind(outline.nodes[node]), *columns
