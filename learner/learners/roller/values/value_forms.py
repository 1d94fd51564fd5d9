"""Learns what a slot's values look like."""

from collections.abc import Sequence

from msgspec.structs import replace

from learner.dataset.page.asides import CENTS, Aside, aside_around
from learner.dataset.page.text import TEXT, squeezed
from learner.learners.roller.values.readers import Target
from learner.rules.slots.value_form import ValueForm


def learn_form(targets: Sequence[Target]) -> ValueForm:
    texts = {one.label.value.text for one in targets if not one.label.guessed or one.label.chosen.whole}
    given = [target for target in targets if not target.label.guessed and not target.label.chosen.attribute]
    form = ValueForm.of(texts)
    return replace(
        form,
        kind=form.kind if len(texts) > 1 else "any",  # one film may be called "1984"
        asides=tuple(sorted({kind for target in given for kind in _asides_in(target)})),
        decimal_mark=next(filter(None, map(_decimal_mark, given)), ""),
    )


def _asides_in(target: Target) -> set[Aside]:
    """The kinds of aside whose text the label has."""
    outline, place = target.scope.page.outline, target.label.chosen
    holder = outline.nodes[outline.up(outline.meeting(place.first, place.last), 2)]
    texts = (outline.nodes[node] for node in range(place.first, place.last + 1) if outline.tags[node] == TEXT)
    kinds = {kind for text in texts if (kind := aside_around(text, holder))}
    return kinds - {"reading"} if len(squeezed(target.label.value.text)) < len(place.text) else kinds


def _decimal_mark(target: Target) -> str:
    """The mark that the label has before its cents and the page has not."""
    text = squeezed(target.label.value.text)
    mark = CENTS.search(text)
    return mark[0] if mark and CENTS.sub("", text) == target.label.chosen.text else ""
