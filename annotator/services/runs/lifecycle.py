"""Starting, stopping, finding and deleting runs."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, QuerySet
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.jobs import queue
from annotator.models import Job, Project, Run, Site
from annotator.services.runs.sources import crawl_options
from annotator.services.site_steps import inputs_of, steps_of
from learner.dataset.browsing.steps import Steps
from learner.errors import RollerError
from learner.feeds.crawling.job import CrawlJob
from learner.utilities.guard import Guard

MAX_KEPT = 1000


def runs_of(owner: Project | Site) -> QuerySet[Run]:
    """Newest first."""
    return owner.runs.select_related("job", "version").defer(
        "urls", "vouched", "steps", "inputs", "picture", "standard", "version__body", "version__scores"
    )


def last_good_run(site: Site) -> Run | None:
    """The run whose records are the site's current data."""
    return runs_of(site).filter(outcome=Run.Outcome.GOOD).first()


def newest_runs(project: Project, *, good: bool = False) -> dict[int, Run]:
    """The newest run, or the last good one, of each site that has one, by the site's id and in the sites' order."""
    runs = project.runs.filter(outcome=Run.Outcome.GOOD) if good else project.runs.all()
    numbers = runs.order_by().values("site").annotate(last=Max("number")).values("last")
    return {run.site_id: run for run in runs_of(project).filter(number__in=numbers).order_by("site")}


def active_run(site: Site) -> Run | None:
    return runs_of(site).filter(outcome="", job__state__in=Job.ACTIVE).first()


def crawls_folder(project_id: int) -> Path:
    return Path(settings.DATA_FOLDER) / "crawls" / str(project_id)


def forget_crawls(project: Project) -> None:
    shutil.rmtree(crawls_folder(project.pk), ignore_errors=True)


def state_folder(run: Run) -> Path:
    """Named by the time as well, since a restored database hands out ids that the folder has seen."""
    return crawls_folder(run.project_id) / f"{run.number}-{run.created.timestamp():.0f}"


def quiet_job(site: Site, kind: str, number: int, **arguments: Any) -> Job:
    """A job for the run of that number. It may last hours, so the run's screen shows it and no notice does."""
    job = queue.start(site, kind, run=number, **arguments)
    Job.objects.filter(pk=job.pk).update(dismissed=True)
    return job


@transaction.atomic
def start_run(site: Site, *, scheduled: bool = False) -> Run:
    site, project = site.locked(), site.project
    if site.live_rule is None:
        raise RollerError("There is no rule to run yet. Label a page and press Learn.")
    if not site.urls:
        raise RollerError("There is no address to start from yet. Set the source first.")
    if under_way := active_run(site):
        raise RollerError(f"Run {under_way.number} is still under way.")
    if not scheduled:  # nobody would see a scheduled one's refusal, so it starts, and fails with the cause
        _check_inputs(site)
    Project.objects.filter(pk=project.pk).update(last_run=F("last_run") + 1)
    project.refresh_from_db(fields=["last_run"])
    return site.runs.create(
        project=project,
        number=project.last_run,
        job=quiet_job(site, "run", project.last_run),
        version=site.live_rule,
        scheduled=scheduled,
        urls=site.urls,
        vouched=site.vouched,
        sitemap=site.sitemap,
        max_pages=site.max_pages,
        steps=as_json(Steps(steps=steps_of(site).steps)),
        inputs=site.inputs,
    )


def _check_inputs(site: Site) -> None:
    options = replace(crawl_options(site, site.urls, site.max_pages), inputs=tuple(inputs_of(site)))
    CrawlJob.of(site.urls, options, Guard(), None, steps_of(site)).check_inputs()


def cancel_run(run: Run) -> None:
    queue.cancel(run.job)


def can_resume(run: Run) -> bool:
    stopped = run.state in (Job.State.FAILED, Job.State.CANCELLED)
    return stopped and not run.site.runs.filter(number__gt=run.number).exists()


@transaction.atomic
def resume_run(run: Run) -> None:
    """Goes on from where it was cancelled or failed."""
    run.site.locked()
    run.refresh_from_db()
    if not can_resume(run):
        raise RollerError(f"Run {run.number} cannot be resumed: only the newest run can, after it was stopped.")
    stopped = run.job
    run.job, run.picture = quiet_job(run.site, "run", run.number), b""
    run.announced = run.paused = run.needs_sign_in = False
    run.save(update_fields=["job", "picture", "announced", "paused", "needs_sign_in"])
    stopped.delete()


@transaction.atomic
def delete_run(run: Run) -> None:
    run.site.locked()
    run.refresh_from_db()
    if run.active:
        raise RollerError(f"Run {run.number} is still under way. Cancel it first.")
    if run == last_good_run(run.site):
        raise RollerError(f"Run {run.number} holds the last good data, and stays until a newer run is good.")
    _delete([run])


@transaction.atomic
def set_kept_runs(site: Site, count: int) -> int:
    """Returns how many runs that pruned."""
    if not 1 <= count <= MAX_KEPT:
        raise RollerError(f"The number of runs to keep must be from 1 to {MAX_KEPT:,}.")
    site.keep_runs = count
    site.save(update_fields=["keep_runs"])
    return prune(site)


@transaction.atomic
def prune(site: Site) -> int:
    """The last good run stays, however many bad ones have followed it."""
    kept, good = site.locked().keep_runs, last_good_run(site)
    old = [run for run in runs_of(site)[kept:] if run != good and not run.active]
    _delete(old)
    return len(old)


def _delete(runs: Iterable[Run]) -> None:
    for run in runs:
        shutil.rmtree(state_folder(run), ignore_errors=True)
        job = run.job
        run.delete()
        job.delete()
