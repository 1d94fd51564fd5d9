"""A project's pages by template, and the page that would teach the most if it were labelled next."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from annotator.labelling.labels import Summary
from annotator.models import Page
from annotator.schema import Schema
from annotator.services.studio.annotations import PageState, summaries
from annotator.services.studio.drafts import DraftMonitor, TrainingPages, draft_learner_of, training_pages_for
from learner.dataset.occurrences import occurrences_of
from learner.dataset.page.document import Page as Document
from learner.dataset.record import Extraction, SlotPath, Value, path_name, walk
from learner.learners.discovery.clustering import cluster, likeness

_ODD, _FOLLOWING = 12, 12
"""The pages that are tried: those least like any labelled page, and those that come after the open one."""
_MODELS = 3
"""The labelled pages on which it is counted how often a value stands."""

Row = tuple[Page, Summary]


class Group(NamedTuple):
    """The pages of one template, with a name for the list of pages."""

    name: str
    pages: list[PageState]


class Advice(NamedTuple):
    """A page to label next, why, and how much it is likely to teach."""

    page: Page
    reason: str
    gain: float = 0


def groups_of(open_page: Page, schema: Schema) -> list[Group]:
    """The pages of the open page's site, by template. A group is named by what its labelled pages hold."""
    groups, names = [], Counter[str]()
    for rows in _by_template(summaries(open_page.site.pages.all())):
        most = max(summary.most_records for _, summary in rows)
        name = "Lists" if most > 1 else "Single records" if most else "Layout"
        names[name] += 1
        states = [PageState(page, summary.state(schema), summary.values(schema)) for page, summary in rows]
        groups.append(Group(f"{name} {names[name]}" if names[name] > 1 or not most else name, states))
    return groups


def expected_slots(page: Page, schema: Schema) -> frozenset[int]:
    """The slots that the other labelled pages of the page's template all have.

    A page that is only begun counts for the slots that it has, and not against those that it lacks so far.
    """
    groups = _by_template(summaries(page.site.pages.all()))
    group = next((rows for rows in groups if any(one.pk == page.pk for one, _ in rows)), [])
    others = [summary for one, summary in group if one.pk != page.pk and summary.values(schema)]
    lacked = {slot for one in others for slot in one.checked or () if slot not in one.counts}
    return frozenset(slot for one in others for slot in one.counts) - lacked


def _by_template(rows: list[Row]) -> list[list[Row]]:
    groups: dict[int, list[Row]] = {}
    for row, number in zip(rows, _clusters(tuple(bytes(page.sketch) for page, _ in rows)), strict=True):
        groups.setdefault(number, []).append(row)
    return list(groups.values())


@lru_cache(maxsize=4)
def _clusters(sketches: tuple[bytes, ...]) -> list[int]:
    return cluster(sketches)


def most_instructive(page: Page, schema: Schema) -> Advice | None:
    """The other unfinished page that would teach most. It gives way to suggestions by raising `Dropped`."""
    rows = summaries(page.site.pages.all())
    labelled = [one for one, summary in rows if summary.values(schema)]
    unfinished = [(one, summary) for one, summary in rows if one.pk != page.pk and summary.state(schema) != "complete"]
    # A page that only leads to lists has nothing more to teach.
    only_links = {
        one.pk
        for one, said in unfinished
        if said.has_hints and not (said.counts or said.taught or said.guessed_records)
    }
    waiting = [one for one, _ in unfinished if one.pk not in only_links]
    waiting.sort(key=lambda one: one.pk < page.pk)
    if not waiting or not labelled:
        return Advice(waiting[0], "") if waiting else None
    sketches = [bytes(one.sketch) for one in waiting]
    nearest = map(max, zip(*(likeness(bytes(one.sketch), sketches) for one in labelled[-50:]), strict=True))
    known = dict(zip(waiting, nearest, strict=True))
    tried = {*waiting[:_FOLLOWING], *sorted(waiting, key=known.__getitem__)[:_ODD]}
    drafts = draft_learner_of(page.project_id)
    monitor = DraftMonitor(lambda: bool(drafts.awaited))
    advice = []
    with drafts.turn(monitor, urgent=False):
        for group in _by_template(rows):
            if not (candidates := [one for one, _ in group if one in tried]):
                continue
            if not any(summary.values(schema) or summary.checked is not None for _, summary in group):
                gain = 1 if len(group) > 1 else 0.05
                advice += [Advice(one, "No page with this layout is labelled yet", gain) for one in candidates]
                continue
            training = training_pages_for(page if any(one == page for one, _ in group) else group[0][0], schema)
            rule, rival = (drafts.rule(one, schema, monitor) for one in (training, _narrower(training)))
            if rule is None or not any(summary.values(schema) for _, summary in group):
                advice += [Advice(one, "") for one in candidates]
                continue
            usual = _usual_slots(group, schema)
            models = [drafts.document(one) for one, _ in group if one in training.labelled[:_MODELS]]
            doubled = usual.intersection(*(_doubled(one, rule.extract(one)) for one in models)) if models else set()
            for one in candidates:
                monitor.progress()
                document = drafts.document(one)
                ours, theirs = rule.extract(document), rival.extract(document) if rival else None
                advice.append(
                    _judged(one, ours, theirs, usual, doubled - _doubled(document, ours) if doubled else set())
                )
    order = {one: at for at, one in enumerate(waiting)}
    return max(advice, key=lambda one: (one.gain, -order[one.page]))


def _narrower(training: TrainingPages) -> TrainingPages:
    """Half the labelled pages. Their rule differs from the draft where the labels leave room for doubt."""
    return TrainingPages(training.guesses, training.labelled[: (len(training.labelled) + 1) // 2])


def _usual_slots(group: Sequence[Row], schema: Schema) -> set[SlotPath]:
    counts = [summary.counts for _, summary in group if summary.values(schema)]
    return {schema.path(slot) for slot in schema.attributes if 2 * sum(slot in one for one in counts) > len(counts)}


def _doubled(document: Document, found: Extraction) -> set[SlotPath]:
    """The slots of a page's one record whose values also stand elsewhere on it, so that a label fits either place."""
    values = walk(found.records) if len(found.records) == 1 else ()
    places = ((slot, occurrences_of(document, Value(value.text))) for slot, value in values)
    return {slot for slot, some in places if sum(one.whole and not one.attribute for one in some) > 1}


def _judged(
    page: Page, ours: Extraction, theirs: Extraction | None, usual: set[SlotPath], single: set[SlotPath]
) -> Advice:
    """`single` has the slots that stand twice on the labelled pages, and only once on this one."""
    if not ours.records:
        return Advice(page, "The rule finds nothing there", 2)
    values = list(walk(ours.records))
    filled = Counter(slot for record in ours.records for slot in {slot for slot, _ in record.walk()})
    texts = [Counter((slot, value.text) for slot, value in walk(one.records)) for one in (ours, theirs or ours)]
    disputed = (texts[0] - texts[1]) + (texts[1] - texts[0])
    spare = [slot for slot, value in values if value.rule == "spare"]
    if missing := usual - filled.keys():
        return Advice(page, f"Nothing found for {_named(missing)}", 1 + len(missing) / len(usual))
    if disputed:
        share = disputed.total() / (texts[0] + texts[1]).total()
        return Advice(page, f"Rules disagree on {_named({slot for slot, _ in disputed})}", 0.5 + 0.4 * share)
    if spare:
        return Advice(page, f"Only a spare rule finds {_named(set(spare))}", 0.4 + 0.1 * len(spare) / len(values))
    if single:
        return Advice(page, f"Two places may differ on {_named(single)}", 0.3)
    if gaps := {slot for slot in usual if filled[slot] < len(ours.records)}:
        share = 1 - min(filled[slot] for slot in gaps) / len(ours.records)
        return Advice(page, f"Some records lack {_named(gaps)}", 0.1 + 0.2 * share)
    return Advice(page, "No doubts on the pages tried")


def _named(slots: set[SlotPath]) -> str:
    first, *others = sorted(map(path_name, slots))
    return f"{first} and {len(others)} more" if len(others) > 1 else " and ".join([first, *others])
