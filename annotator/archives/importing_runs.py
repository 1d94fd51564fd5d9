"""An archive's source and past runs. No address of theirs is vouched for, and nothing starts or is announced."""

from typing import NamedTuple
from zoneinfo import available_timezones

import msgspec
from django.db import transaction

from annotator import models
from annotator.archives import format
from annotator.archives.checks import ByNumber, as_damage, check_record, check_snapshot, create, create_dated, plausible
from annotator.archives.container import Archive, Damage
from annotator.archives.importing_rules import ImportedRule, Rules
from annotator.archives.slot_numbers import renumbered_key
from annotator.services.runs.lifecycle import MAX_KEPT
from annotator.services.runs.repairs import packed
from annotator.services.runs.sources import MAX_PAGES
from learner.dataset.record import Record
from learner.feeds.crawling.job import CrawlOptions
from learner.utilities.guard import endpoint
from learner.utilities.urls import without_login


class _Run(NamedTuple):
    pk: int
    rule: ImportedRule


Runs = ByNumber[_Run]


def import_source(project: models.Project, given: format.SourceEntry, slots: ByNumber[int]) -> None:
    with as_damage():
        CrawlOptions(delay=given.delay, language=given.language)
    models.Source.objects.create(
        project=project,
        urls=_addresses(given.urls),
        sitemap=given.sitemap,
        max_pages=min(given.max_pages, MAX_PAGES),
        delay=given.delay,
        obey_robots=given.obey_robots,
        language=given.language.strip(),
        key=renumbered_key(given.key, slots),
        keep_runs=min(given.keep_runs, MAX_KEPT),
        last_number=given.last_run,
        time_zone=given.time_zone if given.time_zone in available_timezones() else "UTC",
    )


def _addresses(urls: list[str]) -> list[str]:
    with as_damage():
        for url in urls:
            endpoint(url)
    return [without_login(url) for url in urls]


def import_runs(project: models.Project, archive: Archive, rules: Rules, slots: ByNumber[int]) -> None:
    runs = Runs("run")
    last = models.Source.objects.filter(project=project).values_list("last_number", flat=True).first() or 0
    for batch in archive.batches(format.RunEntry):
        if any(one.number > last for one in batch):
            raise Damage(f"has a run after run {last}, which the source gives as its last")
        jobs = [_job(project, "run", one.number, one.work) for one in batch]
        rows = [_run(one, job, rules[one.rule].version, slots) for one, job in zip(batch, jobs, strict=True)]
        with transaction.atomic():
            create_dated(models.Job, jobs)
            create_dated(models.Run, rows)
        runs.update((row.number, _Run(row.pk, rules[row.version.number])) for row in rows)
    _import_findings(archive, runs)
    for offers in archive.batches(format.RepairEntry):
        jobs = [_job(project, "repair", one.run, one.work) for one in offers]
        repairs = [_repair(one, job, runs[one.run], rules) for one, job in zip(offers, jobs, strict=True)]
        with transaction.atomic():
            create_dated(models.Job, jobs)
            models.Repair.objects.bulk_create(repairs)


def _job(project: models.Project, kind: str, run: int, work: format.Work) -> models.Job:
    return models.Job(
        project=project,
        kind=kind,
        arguments={"run": run},
        state=work.state,
        message=work.message,
        problems=work.problems,
        created=work.created,
        ended=work.ended and plausible(work.ended),
        dismissed=True,
    )


def _run(given: format.RunEntry, job: models.Job, version: models.RuleVersion, slots: ByNumber[int]) -> models.Run:
    return models.Run(
        project=job.project,
        number=given.number,
        job=job,
        version=version,
        created=given.created,
        scheduled=given.scheduled,
        urls=_addresses(given.urls),
        sitemap=given.sitemap,
        max_pages=min(given.max_pages, MAX_PAGES),
        outcome=given.outcome,
        complete=given.complete,
        filled=[[slots[slot], count] for slot, count in given.filled],
        key=renumbered_key(given.key, slots),
        compared_with=given.compared_with,
        alarms=msgspec.to_builtins(given.alarms),
        standard=msgspec.json.encode(given.standard).decode() if given.standard else "",
        announced=True,
        **msgspec.structs.asdict(given.tally),
    )


def _stored(record: Record | None, run: _Run) -> str:
    if record is None:
        return ""
    check_record(record, run.rule.datatypes)
    return msgspec.json.encode(record).decode()


def _import_findings(archive: Archive, runs: Runs) -> None:
    for records in archive.batches(format.RunRecordEntry):
        create(
            models.RunRecord,
            (
                models.RunRecord(
                    run_id=runs[one.run].pk,
                    position=one.position,
                    page=one.page,
                    url=one.url,
                    detail=one.detail,
                    partial=one.partial,
                    data=_stored(one.record, runs[one.run]),
                )
                for one in records
            ),
        )
    for failures in archive.batches(format.RunFailureEntry):
        create(
            models.FailedPage,
            (models.FailedPage(run_id=runs[one.run].pk, page=one.page, error=one.error) for one in failures),
        )
    for changes in archive.batches(format.RunChangeEntry):
        create(
            models.RunChange,
            (
                models.RunChange(
                    run_id=runs[one.run].pk,
                    kind=one.kind,
                    page=one.page,
                    detail=one.detail,
                    before=_stored(one.before, runs[one.run]),
                    after=_stored(one.after, runs[one.run]),
                )
                for one in changes
            ),
        )
    for samples in archive.batches(format.RunSampleEntry):
        create(
            models.RunSample,
            (
                models.RunSample(
                    run_id=runs[one.run].pk, page=one.page, annotation=msgspec.json.encode(one.annotation).decode()
                )
                for one in samples
            ),
        )


def _repair(given: format.RepairEntry, job: models.Job, run: _Run, rules: Rules) -> models.Repair:
    for example in given.examples:
        check_snapshot(example.snapshot, example.name[:200])
    return models.Repair(
        run_id=run.pk,
        job=job,
        version=rules[given.rule].version if given.rule else None,
        pages=given.pages,
        changes=msgspec.json.encode(given.changes).decode(),
        examples=packed(given.examples),
    )
