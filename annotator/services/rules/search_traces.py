"""The steps of the paper's search on a project's labels, kept so that they can be drawn."""

import msgspec

from annotator.models import Comparison
from annotator.schema import Schema
from annotator.services.rules.datasets import dataset_of
from learner.learners.paper.search import Step, observing
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.validation.laboratory import Variant


class Trace(msgspec.Struct, frozen=True):
    variant: Variant
    searches: list[tuple[str, list[Step]]]
    """One for each kind of page, by its name."""


def record_search(comparison: Comparison, variant: Variant, monitor: Monitor) -> Trace:
    """Learns a rule only to watch it being found: it becomes no version."""
    searches: list[list[Step]] = []

    def note(step: Step) -> None:
        if not step.context:
            searches.append([])
        searches[-1].append(step)

    with observing(note):
        quiet = Stage(monitor, 0, 1, quiet=True)
        rule = learn(dataset_of(Schema(comparison.project)), variant.learner, variant.options, quiet)
    names = [template.name for template in rule.templates]
    if len(names) != len(searches):  # a kind of page with nothing to learn has no search
        names = [f"kind {number + 1}" for number in range(len(searches))]
    trace = Trace(variant, list(zip(names, searches, strict=True)))
    Comparison.objects.filter(pk=comparison.pk).update(search=msgspec.json.encode(trace).decode())
    return trace


def trace_of(comparison: Comparison) -> Trace | None:
    return msgspec.json.decode(comparison.search, type=Trace) if comparison.search else None
