"""Turns a slot's labels and guesses into the goal of a search: the candidates to cover, and those to leave out."""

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
"""The least likeness of a value: for a text that recurs on the pages, and for any text once many values are known."""


@dataclass
class SlotExamples:
    """One slot's values in the records of a level."""

    slot: SlotPath
    scopes: Sequence[Scope]
    targets: Sequence[Target]
    placement: Placement
    candidates_for: Callable[[str], Candidates]
    usual: bool
    """Whether every record of a complete page has the slot."""
    several: bool

    def goal(self, reader: Reader, targets: list[Target], *, partial: bool) -> Goal:
        """The goal of a way that reads some of the targets. `partial` if other ways read the rest."""
        candidates = self.candidates_for(reader.tag)

        def rows(target: Target) -> int:
            return candidates.mask_of(target.scope, (holder.node for holder in reader.holders.get(target, ())))

        given = [rows(target) for target in targets if not target.label.guessed]
        guessed = [rows(target) for target in targets if target.label.guessed]
        goal = Goal(given, guessed=guessed) if given else Goal(guessed)
        others = _readable(candidates, reader) & ~reduce(or_, map(rows, self.targets))
        labelled = {target.scope for target in self.targets}
        filled = foreign = 0
        for scope in self.scopes:
            mask = candidates.masks[scope] & others
            if scope.is_complete(self.slot):
                goal.wrong |= mask
            else:
                foreign |= mask & _of_other_slots(candidates, scope, reader, self.slot[-1])
                if scope in labelled:
                    filled |= mask
                elif not (scope.record and scope.record.searched):
                    goal.unlabelled.append(mask)
            for node, attribute in scope.page.rejected(self.slot):
                if bool(attribute) == (reader.source.kind in ("attribute", "image", "json")):
                    goal.wrong |= _row_around(candidates, scope, node) & others
        # A record that is labelled in part may have more values like those given.
        goal.doubtful = [(filled & ~self._further_values(candidates, reader, filled), SUSPECT), (foreign, MISTAKE)]
        goal.cost_of_none = 0 if partial else DATA if self.usual else RISK
        goal.cost_of_several = 0 if self.several or reader.tag in _LISTED else RISK
        return goal

    def unlike(self, reader: Reader, covered: int) -> int:
        """The covered rows in unlabelled records whose text or caption is unlike those of the slot's labels."""
        candidates, labelled = self.candidates_for(reader.tag), {target.scope for target in self.targets}
        rows = covered & self.unlabelled_rows(candidates, labelled)
        texts = {bit: text for bit in islice(bits(rows), _SAMPLE) for text in reader.texts(*candidates.rows[bit])}
        counts, likeness = Counter(texts.values()), self._likeness
        least = _FAR_OFF if len(self.targets) >= 2 * _FEW else 0
        first_page = self.targets[0].scope.page.texts_by_path.values()

        def is_unlike(text: str) -> bool:
            is_template = counts[text] > 1 and any(some[text] for some in first_page)
            return not likeness.form.admits(text) or likeness(text) < (_UNLIKE if is_template else least)

        known = [(one.scope, reader.holders[one][0].node) for one in self.targets[:_FEW] if one in reader.holders]
        captions = {caption_of(scope.page, node, None, ()) for scope, node in known}
        labels = {one.key for one in captions if one and one.is_label}
        quotes = any(_quotes_other_slot(one.scope, one.label.value.text, self.slot[-1]) for one in self.targets[:_FEW])

        def means_other(bit: int, text: str) -> bool:
            scope, node = candidates.rows[bit]
            caption = caption_of(scope.page, node, None, ()) if labels else None
            is_relabelled = caption is not None and caption.is_label and caption.key not in labels
            return is_relabelled or (not quotes and _quotes_other_slot(scope, text, self.slot[-1]))

        odd = (bit for bit, text in texts.items() if text and (is_unlike(text) or means_other(bit, text)))
        return sum(1 << bit for bit in odd)

    def unlabelled_rows(self, candidates: Candidates, labelled: set[Scope]) -> int:
        """The rows of the other scopes, in which nothing is known about the slot."""
        return sum(candidates.masks[one] for one in self.scopes if not (one in labelled or one.is_complete(self.slot)))

    @cached_property
    def _likeness(self) -> Likeness:
        labels = (target.label for target in self.targets)
        return Likeness([label.value.text for label in labels if not label.guessed or label.chosen.whole])

    def _further_values(self, candidates: Candidates, reader: Reader, rows: int) -> int:
        """The rows that may be further values of the slot: they have a labelled node's markup and stand beside one."""
        labelled: dict[Scope, list[int]] = defaultdict(list)
        for target, holders in reader.holders.items():
            labelled[target.scope] += (holder.node for holder in holders[:_FEW])
        listed = {_kind(scope, node) for scope, nodes in labelled.items() if len(nodes) > 1 for node in nodes}

        def is_further(scope: Scope, node: int) -> bool:
            nodes, kind = scope.page.outline.nodes, _kind(scope, node)
            like = (other for other in labelled[scope][:_FEW] if _kind(scope, other) == kind)
            beside = (other for other in like if self.several or repeats(nodes[other], nodes[node]))
            return (self.several and kind in listed) or any(not differ_in_role(scope.page, one, node) for one in beside)

        in_scope = {scope: candidates.rows_of(rows & candidates.masks[scope]) for scope in labelled}
        further = {scope: [node for _, node in some if is_further(scope, node)] for scope, some in in_scope.items()}
        if not self.several and _are_fixed(further):
            return 0
        open_ended = (scope for scope in further if not _has_exact_list(scope, reader, further[scope]))
        return sum(candidates.mask_of(scope, further[scope]) for scope in open_ended)


def _quotes_other_slot(scope: Scope, text: str, slot: str) -> bool:
    """Whether a text is mostly the record's value for another slot, as "by Jane Austen" is its author."""
    labels = scope.record.walk() if scope.record else ()
    values = (label.value.text for path, label in labels if path != (slot,) and not label.guessed)
    return any(2 * len(value) > len(text) and value in text and any(map(str.isalpha, value)) for value in values)


def _are_fixed(neighbours: dict[Scope, list[int]]) -> bool:
    """Whether the neighbours of a slot's values are other fields: one or two in each record, and always as many.

    Further values of the slot would differ in number and in text from one record to the next.
    """
    texts = {tuple(s.page.text_of(s.page.first_text(node)) for node in nodes) for s, nodes in neighbours.items()}
    is_steady = set(map(len, neighbours.values())) in ({1}, {2})
    return is_steady and (len(neighbours) >= _FEW or len(neighbours) > 1 == len(texts))


def _has_exact_list(scope: Scope, reader: Reader, further: list[int]) -> bool:
    """Whether some element holds just the record's labelled values, although another holds them among more."""
    parents = scope.page.outline.parents
    holders = (some for target, some in reader.holders.items() if target.scope is scope) if further else ()
    containers = [{parents[holder.node] for holder in some} for some in holders]
    together = set.intersection(*containers) if len(containers) > 1 else set()
    return len(together) > 1 and not together <= {parents[node] for node in further}


def _readable(candidates: Candidates, reader: Reader) -> int:
    """The rows that give any text. To cover the others does no harm."""
    if reader.source.kind == "text":
        return candidates.with_text
    if reader.source.kind in ("line", "run"):
        return candidates.everything
    return sum(1 << bit for bit, row in enumerate(candidates.rows) if any(reader.texts(*row)))


def _row_around(candidates: Candidates, scope: Scope, node: int) -> int:
    mask = 0
    while node >= 0 and not mask:
        mask, node = candidates.mask(scope, node), scope.page.outline.parents[node]
    return mask


def _of_other_slots(candidates: Candidates, scope: Scope, reader: Reader, slot: str) -> int:
    """The rows whose whole text is labelled as another slot."""
    labels = scope.record.walk() if scope.record and reader.source.kind == "text" and not reader.cuts else ()
    occurrences = (label.chosen for path, label in labels if path != (slot,) and not label.guessed)
    whole = (one.first for one in occurrences if one.whole and not one.attribute)
    return reduce(or_, (_row_around(candidates, scope, node) for node in whole), 0)


def markup_of(scope: Scope, node: int) -> Hashable:
    """The tags above a node, and its classes."""
    return scope.page.outline.paths[node], frozenset(scope.page.keys("class", node))


def _kind(scope: Scope, node: int) -> Hashable:
    """A node's markup, the kind of page that it links to and, in a table, its column."""
    outline = scope.page.outline
    columns = (outline.ranks[one] for one in (node, outline.parents[node]) if outline.tags[one] == "td")
    return markup_of(scope, node), link_kind(outline.nodes[node]), *columns
