"""The import of an archive's sites and past runs. It trusts no private address, starts nothing and sends nothing."""

from collections.abc import Callable
from typing import Any, NamedTuple
from zoneinfo import available_timezones

import msgspec
from django.db import transaction
from django.db.models import Model

from annotator import models
from annotator.archives import checks, format
from annotator.archives.checks import ByNumber, as_damage, create, create_dated, plausible, row_from
from annotator.archives.container import Archive, Damage
from annotator.archives.format import renumbered_key
from annotator.archives.importing_rules import ImportedRule, Rules
from annotator.batches import as_json
from annotator.services import network
from annotator.services.ontology.slots import clean_name
from annotator.services.projects import MAX_NAME
from annotator.services.runs.lifecycle import MAX_KEPT
from annotator.services.runs.repairs import packed
from annotator.services.runs.sources import MAX_PAGES
from annotator.services.site_steps import checked_inputs
from learner.dataset.datatypes import locales
from learner.dataset.ontology import Datatype
from learner.dataset.record import Record, SlotPath
from learner.feeds.crawling.job import CrawlOptions
from learner.utilities.guard import endpoint
from learner.utilities.urls import without_login


class _Run(NamedTuple):
    pk: int
    rule: ImportedRule
    """With the columns of the run's inputs among its datatypes."""


Runs = ByNumber[_Run]


def import_site(project: models.Project, given: format.SiteEntry, slots: ByNumber[int]) -> models.Site:
    site = _with_source(given.source, slots) if given.source else models.Site()
    site.project, site.steps = project, as_json(given.steps)
    with as_damage():
        site.name = given.name and clean_name(given.name, "site", MAX_NAME)
        site.locale = given.locale and locales.checked(given.locale)
        site.inputs = as_json(checked_inputs(given.inputs))
    create(models.Site, [site])
    return site


def _with_source(given: format.SourceEntry, slots: ByNumber[int]) -> models.Site:
    with as_damage():
        CrawlOptions(delay=given.delay, language=given.language)
    return row_from(
        given,
        models.Site,
        urls=_addresses(given.urls),
        vouched=network.vouched_for(None, given.urls),
        max_pages=min(given.max_pages, MAX_PAGES),
        key=renumbered_key(given.key, slots),
        keep_runs=min(given.keep_runs, MAX_KEPT),
        language=given.language.strip(),
        schedule="",
        time_zone=given.time_zone if given.time_zone in available_timezones() else "UTC",
    )


def _addresses(urls: list[str]) -> list[str]:
    with as_damage():
        for url in urls:
            endpoint(url)
    return [without_login(url) for url in urls]


def import_runs(project: models.Project, archive: Archive, rules: Rules, slots: ByNumber[int]) -> None:
    runs, last = Runs("run"), project.last_run
    for batch in archive.batches(format.RunEntry):
        if any(one.number > last for one in batch):
            raise Damage(f"has a run after run {last}, which the source gives as its last")
        jobs = [_job(rules[one.rule].version.site, "run", one.number, one.work) for one in batch]
        rows = [_run(one, job, rules[one.rule].version, slots) for one, job in zip(batch, jobs, strict=True)]
        with transaction.atomic():
            create_dated(models.Job, jobs)
            create_dated(models.Run, rows)
        for one, row in zip(batch, rows, strict=True):
            columns: dict[SlotPath, Datatype] = {(name,): "text" for inputs in one.inputs for name in inputs}
            rule = rules[one.rule]
            runs[one.number] = _Run(row.pk, rule._replace(datatypes=columns | rule.datatypes))
    _import_findings(archive, runs)
    for offers in archive.batches(format.RepairEntry):
        jobs = [_job(runs[one.run].rule.version.site, "repair", one.run, one.work) for one in offers]
        repairs = [_repair(one, job, runs[one.run], rules) for one, job in zip(offers, jobs, strict=True)]
        with transaction.atomic():
            create_dated(models.Job, jobs)
            models.Repair.objects.bulk_create(repairs)


def _job(site: models.Site, kind: str, run: int, work: format.JobEntry) -> models.Job:
    ended = work.ended and plausible(work.ended)
    given = {"kind": kind, "arguments": {"run": run}, "ended": ended, "dismissed": True}
    return row_from(work, models.Job, project=site.project, site=site, **given)


def _run(given: format.RunEntry, job: models.Job, version: models.RuleVersion, slots: ByNumber[int]) -> models.Run:
    with as_damage():
        inputs = checked_inputs(given.inputs)
    return row_from(
        given,
        models.Run,
        project=job.project,
        site=job.site,
        job=job,
        version=version,
        urls=_addresses(given.urls),
        max_pages=min(given.max_pages, MAX_PAGES),
        filled=[[slots[slot], count] for slot, count in given.filled],
        key=renumbered_key(given.key, slots),
        alarms=msgspec.to_builtins(given.alarms),
        standard=as_json(given.standard) if given.standard else "",
        steps=as_json(given.steps),
        inputs=as_json(inputs),
        ending=as_json(given.ending) if given.ending else "",
        announced=True,
        **msgspec.structs.asdict(given.tally),
    )


def _stored(record: Record | None, run: _Run) -> str:
    if record is None:
        return ""
    checks.check_record(record, run.rule.datatypes)
    return as_json(record)


def _import_findings(archive: Archive, runs: Runs) -> None:
    def copy(kind: type[Any], model: type[Model], columns: Callable[[Any, _Run], dict[str, str]]) -> None:
        for batch in archive.batches(kind):
            with_runs = ((one, runs[one.run]) for one in batch)
            create(model, (row_from(one, model, run_id=run.pk, **columns(one, run)) for one, run in with_runs))

    def both_sides(change: format.RunChangeEntry, run: _Run) -> dict[str, str]:
        return {"before": _stored(change.before, run), "after": _stored(change.after, run)}

    copy(format.RunRecordEntry, models.RunRecord, lambda one, run: {"data": _stored(one.record, run)})
    copy(format.RunFailureEntry, models.FailedPage, lambda *_: {})
    copy(format.RunChangeEntry, models.RunChange, both_sides)
    copy(format.RunSampleEntry, models.RunSample, lambda one, _: {"annotation": as_json(one.annotation)})


def _repair(given: format.RepairEntry, job: models.Job, run: _Run, rules: Rules) -> models.Repair:
    for example in given.examples:
        checks.check_snapshot(example.snapshot, example.name[:200])
    return models.Repair(
        run_id=run.pk,
        job=job,
        version=rules[given.rule].version if given.rule else None,
        pages=given.pages,
        changes=as_json(given.changes),
        examples=packed(given.examples),
    )
