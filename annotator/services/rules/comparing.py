"""Comparisons of learners over a user's projects, and traces of the paper's search, both stored to be shown."""

import os
from collections import Counter
from contextlib import closing
from itertools import count

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.access import projects_of
from annotator.batches import as_json
from annotator.models import Comparison, ComparisonRun, Job, Project, Site
from annotator.schema import Schema
from annotator.services.rules.datasets import basis_of_labels, dataset_of
from annotator.services.studio.annotations import page_states
from learner.dataset.annotation import Dataset
from learner.errors import RollerError
from learner.learners.paper.search import Step, observing
from learner.learners.training import learn
from learner.progress import Monitor, Stage
from learner.validation import laboratory
from learner.validation.laboratory import Limits, Protocol, Run, Variant, Weights

MAX_RUNS = 20_000
"""In one comparison. As many of earlier ones are kept for reuse."""
MAX_JOBS = os.cpu_count() or 1
MAX_PROBLEMS = 50


class Plan(msgspec.Struct, frozen=True):
    """The learners, projects and settings of a comparison."""

    projects: tuple[int, ...]
    variants: tuple[Variant, ...]
    protocol: Protocol = msgspec.field(default_factory=Protocol)
    limits: Limits = msgspec.field(default_factory=Limits)
    weights: Weights = msgspec.field(default_factory=Weights)
    jobs: int = 1


def comparison_of(project: Project, user: User) -> Comparison:
    """The user's comparison in the project, or an empty one that is not saved."""
    return project.comparisons.filter(user=user).first() or Comparison(project=project, user=user)


def plan_of(comparison: Comparison) -> Plan | None:
    return msgspec.json.decode(comparison.plan, type=Plan) if comparison.plan else None


def is_outdated(comparison: Comparison, plan: Plan) -> bool:
    """Whether the slots or labels of its projects have changed since it was run."""
    projects = projects_of(comparison.user).filter(pk__in=plan.projects).order_by("id")
    return bool(comparison.basis) and comparison.basis != basis_of_labels(projects)


def runs_of(comparison: Comparison) -> list[Run]:
    return _decoded(comparison.runs.filter(current=True)) if comparison.pk else []


def _decoded(runs: QuerySet[ComparisonRun]) -> list[Run]:
    return [msgspec.json.decode(data, type=Run) for data in runs.values_list("data", flat=True)]


def active_job(comparison: Comparison, kind: str = "compare") -> Job | None:
    jobs = comparison.project.jobs.filter(kind=kind, state__in=Job.ACTIVE)
    return next((job for job in jobs if job.arguments["comparison"] == comparison.pk), None)


def complete_pages(project: Project) -> Counter[int]:
    """The number of complete pages, by the id of each site that has some."""
    states = page_states(project.pages.exclude(annotation=None), Schema(project))
    return Counter(one.page.site_id for one in states if one.state == "complete")


def _sites_compared(project: Project, plan: Plan) -> list[Site]:
    """Each site is a dataset of its own, if it has pages enough. A project must have one that does."""
    pages = complete_pages(project)
    if sites := [site for site in project.sites.all() if pages[site.pk] > plan.protocol.training_pages]:
        return sites
    most = max(pages.values(), default=0)
    raise RollerError(
        f"“{project.name}” has {most} complete page{'s' * (most != 1)}, which leaves none to score after "
        f"learning from {plan.protocol.training_pages}. Mark more pages complete, or learn from fewer."
    )


@transaction.atomic
def set_plan(project: Project, user: User, plan: Plan) -> Comparison:
    """Stores the plan of the user's comparison. It refuses what can be seen not to work without reading a page."""
    comparison, _ = project.comparisons.get_or_create(user=user)
    if active_job(comparison):
        raise RollerError("Your comparison is still running. Cancel it first: its finished runs are kept.")
    if not plan.variants or not plan.projects:
        raise RollerError("Tick at least one learner and one project.")
    if not 1 <= plan.jobs <= MAX_JOBS:
        raise RollerError(f"This machine can make 1 to {MAX_JOBS} runs at a time.")
    sites = sum(len(_sites_compared(one, plan)) for one in _projects(user, plan))
    if (runs := sites * len(plan.variants) * plan.protocol.splits * plan.protocol.repeats) > MAX_RUNS:
        raise RollerError(f"That is {runs:,} runs, and a comparison may have {MAX_RUNS:,}.")
    comparison.plan, comparison.total, comparison.problems = as_json(plan), runs, []
    comparison.started = timezone.now()
    comparison.save(update_fields=["plan", "total", "problems", "started"])
    comparison.runs.update(current=False)
    return comparison


def _projects(user: User, plan: Plan) -> list[Project]:
    projects = list(projects_of(user).filter(pk__in=plan.projects).order_by("id"))
    if len(projects) != len(plan.projects):
        raise RollerError("One of the projects is no longer there. Tick the projects again.")
    return projects


class _Private(Monitor):
    """A monitor that keeps the names of other projects and their pages out of a job, which every member sees."""

    def __init__(self, whole: Monitor) -> None:
        self._whole = whole
        self.problems: list[str] = []

    def progress(self, fraction: float, message: str) -> None:
        self._whole.progress(fraction, message.partition(";")[0])

    def warn(self, message: str) -> None:
        self.problems.append(message)


def run_plan(comparison: Comparison, monitor: Monitor) -> int:
    """Makes the plan's runs that are missing, and says how many those were."""
    private, plan, made = _Private(monitor), plan_of(comparison), 0
    assert plan is not None  # a job is started only with one
    try:
        datasets: dict[str, Dataset] = {}
        Comparison.objects.filter(pk=comparison.pk).update(basis=basis_of_labels(_projects(comparison.user, plan)))
        for site in (one for project in _projects(comparison.user, plan) for one in _sites_compared(project, plan)):
            private.progress(0, "Reading the projects")
            title = f"{site.project.name}: {site.name}" if site.name else site.project.name
            names = (title if number == 1 else f"{title} ({number})" for number in count(1))
            datasets[next(name for name in names if name not in datasets)] = dataset_of(site)
        trial = laboratory.Comparison(datasets, plan.variants, plan.protocol, plan.limits)
        done = trial.reusable(_decoded(comparison.runs.order_by("id")))
        _begin_with(comparison, done)
        with closing(trial.run(done, private, jobs=plan.jobs)) as runs:
            for run in runs:
                _stored(comparison, run).save()
                made += 1
    except RollerError as error:
        private.problems.insert(0, str(error))
        raise RollerError("It could not be run. The Compare screen says why.") from error
    finally:
        Comparison.objects.filter(pk=comparison.pk).update(problems=private.problems[:MAX_PROBLEMS])
    return made


@transaction.atomic
def _begin_with(comparison: Comparison, done: list[Run]) -> None:
    """Stores the reusable runs as the current ones, with the places and project names of this plan."""
    keys = {run.key for run in done}
    stored = list(comparison.runs.order_by("-id").values_list("id", "key"))
    kept = set([number for number, key in stored if key not in keys][:MAX_RUNS])
    gone = [number for number, _ in stored if number not in kept]
    for start in range(0, len(gone), 500):
        comparison.runs.filter(id__in=gone[start : start + 500]).delete()
    comparison.runs.update(current=False)
    ComparisonRun.objects.bulk_create(_stored(comparison, run) for run in done)


def _stored(comparison: Comparison, run: Run) -> ComparisonRun:
    return ComparisonRun(comparison=comparison, key=run.key, data=as_json(run))


class Trace(msgspec.Struct, frozen=True):
    """The steps of the paper's search with one variant, for each kind of page by its name."""

    variant: Variant
    searches: list[tuple[str, list[Step]]]


def record_search(comparison: Comparison, site: Site, variant: Variant, monitor: Monitor) -> Trace:
    """Learns a rule only to store the steps of its search. The rule becomes no version."""
    searches: list[list[Step]] = []

    def note(step: Step) -> None:
        if not step.context:
            searches.append([])
        searches[-1].append(step)

    with observing(note):
        quiet = Stage(monitor, 0, 1, quiet=True)
        rule = learn(dataset_of(site), variant.learner, variant.options, quiet)
    names = [template.name for template in rule.templates]
    if len(names) != len(searches):  # a kind of page with nothing to learn has no search
        names = [f"kind {number + 1}" for number in range(len(searches))]
    trace = Trace(variant, list(zip(names, searches, strict=True)))
    Comparison.objects.filter(pk=comparison.pk).update(search=as_json(trace))
    return trace


def trace_of(comparison: Comparison) -> Trace | None:
    return msgspec.json.decode(comparison.search, type=Trace) if comparison.search else None
