"""The learner of Jiménez and Corchuelo, "Roller: a novel approach to web information extraction".

docs/roller-paper.md lists where it departs from the paper, and what it decides where the paper is silent.
"""

from functools import partial
from itertools import count

import numpy as np
from msgspec.structs import replace

from learner.dataset.annotation import Dataset
from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.features.paper.catalogue import feature_names, relation_names
from learner.features.paper.rendering import body_style, rendering_of
from learner.features.paper.vectors import Context, Link, Nodes
from learner.features.paper.view import PageView
from learner.learners.columns import learn_columns
from learner.learners.paper import base_learners, scoring
from learner.learners.paper.heartbeat import Heartbeat, with_pulse
from learner.learners.paper.labelling import NodeLabels
from learner.learners.paper.search import Search
from learner.learners.paper.table import NULL, Bins, Table
from learner.learners.protocol import Options
from learner.progress import Monitor
from learner.rules.paper.classifier import MAX_VECTORS, Classifier, Model
from learner.rules.paper.decision_list import DecisionList
from learner.rules.paper.rule import PaperRule

_FEATURES_DONE = 0.3
"""The share of the progress that comes before the search."""


class PaperLearner:
    """The paper's Roller: one base learner's rule for all slots, over a context that a scorer lets grow."""

    def __init__(self, options: Options) -> None:
        self._base_learner = base_learners.BASE_LEARNERS[options.base_learner or base_learners.DEFAULT]
        self._scorer = scoring.SCORERS[options.scorer or scoring.DEFAULT]

    def learn(self, dataset: Dataset, monitor: Monitor) -> PaperRule:
        labelling = NodeLabels(dataset, monitor)
        if not labelling.records.fields:
            return PaperRule(Classifier((), DecisionList(())), labelling.records)
        heartbeat, rules = Heartbeat(monitor), count()

        def announce(context: Context) -> None:
            # Nobody knows how many rules the search will try.
            fraction = 1 - (1 - _FEATURES_DONE) * 0.95 ** next(rules)
            heartbeat.report(fraction, f"Trying {Classifier(context, DecisionList(())).names[-1]}")

        search = Search(self._base_learner, self._scorer, relation_names(), announce)
        best = search.roller(_training_set(labelling, monitor, heartbeat))
        classifier, views = _trimmed(best.table.context, best.rule), best.table.nodes.views
        styles = {body_style(view) for view in views if view.page.rendering and classifier.needs_browser}
        return PaperRule(classifier, labelling.records, tuple(sorted(styles)), learn_columns(dataset))


def training_set(dataset: Dataset, context: Context = (), monitor: Monitor | None = None) -> Table:
    """The table that a base learner gets in that context, for those who want to look at it or export it."""
    monitor = monitor or Monitor()
    table = _training_set(NodeLabels(dataset, monitor), monitor, Heartbeat(monitor))
    for link in context:
        table = table.expanded(link, MAX_VECTORS)
    return table


def _training_set(labelling: NodeLabels, monitor: Monitor, heartbeat: Heartbeat) -> Table:
    """The paper's FEATUREBUILDER and createTrainingSet."""
    nodes = Nodes(_views([page.document for page in labelling.pages], monitor, heartbeat))
    heartbeat.report(_FEATURES_DONE, "Computing the nodes' features")
    bins = with_pulse(lambda: Bins(nodes, feature_names(nodes.views)), heartbeat.pulse)
    slots = (None, *labelling.records.labels())
    annotation, known, rejected = np.full(nodes.size, NULL), np.ones(nodes.size, bool), np.zeros(nodes.size, bool)
    for page, offset in zip(labelling.pages, nodes.offsets, strict=True):
        annotation[[offset + node for node in page.slots]] = [slots.index(slot) for slot in page.slots.values()]
        known[[offset + node for node in page.unknown]] = False
        rejected[[offset + node for node in page.rejected]] = True
    rows = (np.flatnonzero(known),)
    return Table(nodes, rows, bins=bins, slots=slots, annotation=annotation, rejected=rejected, pulse=heartbeat.pulse)


def _views(pages: list[Page], monitor: Monitor, heartbeat: Heartbeat) -> list[PageView]:
    views = []
    for number, page in enumerate(pages):
        heartbeat.report(_FEATURES_DONE * number / len(pages), f"Laying out {page.name}")
        outcome = with_pulse(partial(_laid_out, page), heartbeat.pulse)
        if isinstance(outcome, RollerError):
            monitor.warn(f"learning goes on without rendering features, as {page.name} was not laid out: {outcome}")
            return [PageView(page) for page in pages]
        views.append(outcome)
    return views


def _laid_out(page: Page) -> PageView | RollerError:
    """The page with its layout. An error is returned, so as not to be confused with one that cancels the learning."""
    try:
        return PageView(page, rendering_of(page))
    except RollerError as error:
        return error


def _trimmed(context: Context, model: Model) -> Classifier:
    """The classifier without its last lines if they extract nothing, and without the variables that only they used."""
    if not isinstance(model, DecisionList):
        return Classifier(context, model)
    lines = list(model.lines)
    while lines and not lines[-1].trusted:
        lines.pop()
    needed = {0, *(condition.node for line in lines for condition in line.conditions)}
    for variable in range(len(context), 0, -1):
        if variable in needed:
            needed.add(context[variable - 1].source)
    numbers = {variable: number for number, variable in enumerate(sorted(needed))}
    links = (Link(link.relation, numbers[link.source]) for at, link in enumerate(context, 1) if at in needed)
    renumbered = (
        replace(line, conditions=tuple(replace(one, node=numbers[one.node]) for one in line.conditions))
        for line in lines
    )
    return Classifier(tuple(links), DecisionList(tuple(renumbered)))
