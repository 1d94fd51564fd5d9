"""A project's source and its past runs, as an archive has them."""

from collections.abc import Iterable, Iterator

import msgspec

from annotator import models
from annotator.archives import format
from annotator.archives.slot_numbers import renumbered_key
from annotator.services.runs import repairs
from annotator.services.runs.checks import Standard, alarms_of
from learner.dataset.annotation import Annotation

_BATCH = 500


def source_entry(project: models.Project, slots: dict[int, int]) -> format.SourceEntry | None:
    """A webhook's address is often all that it takes to post there, so it counts as a secret."""
    if (source := models.Source.objects.filter(project=project).first()) is None:
        return None
    return format.SourceEntry(
        urls=source.urls,
        sitemap=source.sitemap,
        max_pages=source.max_pages,
        delay=source.delay,
        obey_robots=source.obey_robots,
        language=source.language,
        key=renumbered_key(source.key, slots),
        keep_runs=source.keep_runs,
        last_run=source.last_number,
        time_zone=source.time_zone,
        schedule=source.schedule,
        had_headers=bool(source.sealed_headers),
        had_webhook=bool(source.webhook_url),
    )


def run_entries(
    project: models.Project, slots: dict[int, int]
) -> Iterator[tuple[type[format.Entry], Iterable[format.Entry]]]:
    numbers = dict(project.runs.values_list("id", "number"))
    rules = dict(project.rule_versions.values_list("id", "number"))
    runs = project.runs.select_related("job").order_by("number")
    yield format.RunEntry, (_run(run, rules[run.version_id], slots) for run in runs.iterator(20))

    records = models.RunRecord.objects.filter(run__project=project).order_by("run__number", "position")
    yield (
        format.RunRecordEntry,
        (
            format.RunRecordEntry(
                numbers[row.run_id], row.position, row.page, row.url, row.record, row.detail, row.partial
            )
            for row in records.iterator(_BATCH)
        ),
    )
    failures = models.FailedPage.objects.filter(run__project=project).iterator(_BATCH)
    yield format.RunFailureEntry, (format.RunFailureEntry(numbers[row.run_id], row.page, row.error) for row in failures)
    changes = models.RunChange.objects.filter(run__project=project).iterator(_BATCH)
    yield format.RunChangeEntry, (_change(row, numbers[row.run_id]) for row in changes)
    samples = models.RunSample.objects.filter(run__project=project).iterator(50)
    yield format.RunSampleEntry, (_sample(row, numbers[row.run_id]) for row in samples)
    offers = models.Repair.objects.filter(run__project=project).select_related("job").order_by("run__number")
    yield (
        format.RepairEntry,
        (_repair(row, numbers[row.pk], rules.get(row.version_id or 0)) for row in offers.iterator(8)),
    )


def _work(job: models.Job) -> format.Work:
    if job.active:
        return format.Work("cancelled", "It was under way when the project was exported.", [], job.created, None)
    return msgspec.convert(job, format.Work, from_attributes=True)


def _run(run: models.Run, rule: int, slots: dict[int, int]) -> format.RunEntry:
    return format.RunEntry(
        number=run.number,
        rule=rule,
        created=run.created,
        work=_work(run.job),
        scheduled=run.scheduled,
        urls=run.urls,
        sitemap=run.sitemap,
        max_pages=run.max_pages,
        outcome=run.outcome,  # type: ignore[arg-type]
        complete=run.complete,
        tally=msgspec.convert(run, format.RunCounts, from_attributes=True),
        filled=[(slots[slot], count) for slot, count in run.filled],
        key=renumbered_key(run.key, slots),
        compared_with=run.compared_with,
        alarms=tuple(alarms_of(run)),
        standard=msgspec.json.decode(run.standard, type=Standard) if run.standard else None,
    )


def _change(row: models.RunChange, run: int) -> format.RunChangeEntry:
    return format.RunChangeEntry(run, row.kind, row.page, row.detail, row.old, row.new)  # type: ignore[arg-type]


def _sample(row: models.RunSample, run: int) -> format.RunSampleEntry:
    return format.RunSampleEntry(run, row.page, msgspec.json.decode(row.annotation, type=Annotation))


def _repair(row: models.Repair, run: int, rule: int | None) -> format.RepairEntry:
    return format.RepairEntry(run, _work(row.job), rule, row.pages, repairs.changes_of(row), repairs.examples_of(row))
