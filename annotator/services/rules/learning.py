"""The learning of a new rule version from a project's labels, with its scores and its records."""

from dataclasses import replace

from annotator.batches import as_json
from annotator.jobs import queue
from annotator.models import Job, Project, RuleVersion, Source
from annotator.schema import Schema
from annotator.services.rules import results, versions
from annotator.services.rules.datasets import basis_of, dataset_of
from annotator.services.studio.annotations import page_states
from learner.errors import RollerError
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.rules.rule_file import encode_rule
from learner.validation.cross_validation import TooFewPages, cross_validate
from learner.validation.laboratory.variants import Variant
from learner.validation.learning_curve import learning_curve

CURVE_SECONDS = 5
"""Of CPU time. The user is waiting for the records, and a shorter curve is no less true."""


class _WarningKeeper(Stage):
    """Keeps the warnings, which belong to the rule and not to the job."""

    def __init__(self, whole: Monitor, start: float, end: float) -> None:
        super().__init__(whole, start, end)
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(message)


def check_ready(project: Project) -> None:
    schema = Schema(project)
    if not any(one.values for one in page_states(project.pages.exclude(annotation=None), schema)):
        raise RollerError("There is nothing to learn from yet. Open a page, choose a slot and click its value.")


def start_learning(project: Project) -> Job:
    check_ready(project)
    return queue.start(project, "learn")


def learn_version(project: Project, monitor: Monitor) -> RuleVersion:
    """Learns a version, which goes live once it has all its records. A failure or a cancel writes nothing."""
    schema = Schema(project)
    basis = basis_of(schema)  # before the labels are read, so that a change meanwhile shows as one
    dataset = dataset_of(schema)
    noting, options = _WarningKeeper(monitor, 0, 0.2), project.options
    rule = learn(dataset, project.learner, options, noting)
    language = Source.objects.filter(project=project).values_list("language", flat=True).first() or ""
    version = RuleVersion(
        project=project,
        learner=Variant(project.learner, options.base_learner, options.scorer).name,
        body=encode_rule(replace(rule, language=language)),
        slots=[[schema.path(slot), slot] for slot in schema.slots],
        basis=basis,
        labelled_pages=len(dataset.labelled),
        warnings=noting.warnings,
    )
    try:
        validation = cross_validate(dataset, project.learner, options, Stage(monitor, 0.2, 0.6))
        version.scores = as_json(validation)
        curve = learning_curve(dataset, project.learner, options, Stage(monitor, 0.6, 0.8), seconds=CURVE_SECONDS)
        version.curve = as_json(curve)
    except TooFewPages as reason:
        version.unscored_because = str(reason)
    extracted = results.extract(version, project.pages.all(), Stage(monitor, 0.8, 1))
    versions.save_new(version)
    results.store(version, extracted)
    versions.make_live(version)
    results.catch_up(project, Monitor())
    return version
