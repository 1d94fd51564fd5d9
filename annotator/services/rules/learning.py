"""The learning of a new rule version from a site's labels, with its scores and its records."""

from dataclasses import replace

from django.db import transaction

from annotator.batches import as_json
from annotator.jobs import queue
from annotator.models import Job, RuleVersion, Site
from annotator.schema import Schema
from annotator.services.rules import results, versions
from annotator.services.rules.datasets import basis_of, dataset_of, labelled_addresses
from annotator.services.studio.annotations import page_states
from annotator.services.studio.guesses import guess_for
from annotator.services.studio.kept_guesses import KeptGuesses
from learner.errors import RollerError
from learner.learners.factory import DEFAULT
from learner.learners.proposing import learn_guessed
from learner.learners.protocol import Options
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.rules.rule_file import encode_rule
from learner.validation.agreement import agreements
from learner.validation.cross_validation import TooFewPages, cross_validate
from learner.validation.laboratory.variants import Variant
from learner.validation.learning_curve import learning_curve

CURVE_SECONDS = 5
"""Of CPU time. The user is waiting for the records, and a shorter curve is no less true."""
_NOTHING = "There is nothing to learn from yet. Open a page, choose a slot and click its value."


class _WarningKeeper(Stage):
    """Keeps the warnings, which belong to the rule and not to the job."""

    def __init__(self, whole: Monitor, start: float, end: float) -> None:
        super().__init__(whole, start, end)
        self.warnings: list[str] = []

    def warn(self, message: str) -> None:
        self.warnings.append(message)


def _has_labels(site: Site) -> bool:
    return any(one.values for one in page_states(site.pages.exclude(annotation=None), Schema(site.project)))


def check_ready(site: Site) -> None:
    if not _has_labels(site):
        raise RollerError(_NOTHING)


def check_learnable(site: Site) -> None:
    """Slots and pages are enough to guess a rule from."""
    if not (site.pages.exists() and Schema(site.project).attributes):
        check_ready(site)


def is_behind(site: Site) -> bool:
    """Whether the labels, the slots or the learner have changed since the newest rule, or there is none."""
    newest = site.rule_versions.order_by("number").values_list("basis", flat=True).last()
    return not site.live_rule_id or newest != basis_of(site, Schema(site.project))


def start_learning(site: Site) -> Job:
    """Queues learning, unless it is waiting, or under way on the same labels. With no label, the rule is guessed."""
    check_learnable(site)
    basis = basis_of(site, Schema(site.project))
    with transaction.atomic():
        job = site.jobs.filter(kind="learn", state__in=Job.ACTIVE, cancel_requested=False).order_by("id").last()
        if job is None or (job.state == Job.State.RUNNING and job.arguments.get("basis") != basis):
            return queue.start(site, "learn", basis=basis)
        site.jobs.filter(pk=job.pk).update(arguments={"basis": basis})
    return job


def learn_if_behind(site: Site) -> None:
    """Queues learning that nobody asked for in so many words.

    So it leaves alone a rule that runs on a schedule or was chosen over a newer one, and retries no failure.
    """
    schema, newest = Schema(site.project), site.rule_versions.order_by("number").values_list("pk", flat=True).last()
    if newest != site.live_rule_id or site.coming_run or not is_behind(site):
        return
    tried = site.jobs.filter(kind="learn").order_by("id").last()
    if tried and tried.state != Job.State.DONE and tried.arguments.get("basis") == basis_of(site, schema):
        return
    if _has_labels(site) or KeptGuesses(site, schema).slots:
        start_learning(site)


def learn_version(site: Site, monitor: Monitor) -> RuleVersion:
    """Learns a version, which goes live once it has all its records. A failure or a cancel writes nothing."""
    project = site.project
    schema = Schema(project)
    if not schema.attributes:  # they were deleted while the job waited
        raise RollerError(_NOTHING)
    basis = basis_of(site, schema)  # before the labels are read, so that a change meanwhile shows as one
    dataset = dataset_of(site, schema)
    noting, options = _WarningKeeper(monitor, 0, 0.2), site.options
    kept, states = KeptGuesses(site, schema), page_states(site.pages.exclude(annotation=None), schema)
    if is_guessed := not (kept.slots or any(one.values for one in states)):
        if not (guess := guess_for(site, dataset, Stage(noting, 0, 0.5))).slots:
            raise RollerError(_NOTHING)
        rule, taught = learn_guessed(guess, Options(locale=options.locale), Stage(noting, 0.5, 1)), guess.dataset
    else:
        rule, taught = learn(dataset, project.learner, options, noting), dataset
    version = RuleVersion(
        project=project,
        site=site,
        guessed=is_guessed or bool(kept.unconfirmed),
        learner=DEFAULT if is_guessed else Variant(project.learner, options.base_learner, options.scorer).name,
        body=encode_rule(replace(rule, language=site.language)),
        slots=[[schema.path(slot), slot] for slot in schema.slots],
        basis=basis,
        labelled_pages=sum(bool(one.values) or one.state in ("complete", "recheck") for one in states),
        learnt_from=labelled_addresses(taught),
        warnings=noting.warnings,
    )
    try:
        validation = cross_validate(dataset, project.learner, options, Stage(monitor, 0.2, 0.6))
        version.scores = as_json(validation)
        if not validation.only_list:  # which a curve would leave to rules that have seen no list
            stage = Stage(monitor, 0.6, 0.8)
            version.curve = as_json(learning_curve(dataset, project.learner, options, stage, seconds=CURVE_SECONDS))
    except TooFewPages as reason:
        version.unscored_because = str(reason)
        version.agreement = as_json(agreements(rule, (one.page for one in dataset.examples)))
    extracted = results.extract(version, site.pages.all(), Stage(monitor, 0.8, 1))
    versions.save_new(version)
    results.store(version, extracted)
    versions.make_live(version)
    results.catch_up(site, Monitor())
    return version
