"""The export of a project's sites and past runs as archive entries."""

import msgspec

from annotator import models
from annotator.archives import format
from annotator.archives.format import renumbered_key
from annotator.services.runs import repairs
from annotator.services.runs.checks import AcceptedNorms, alarms_of
from annotator.services.site_steps import inputs_of, steps_of
from learner.dataset.annotation import Annotation
from learner.dataset.browsing.steps import Steps

_BATCH = 500


def entry_from(row: object, kind: type[format.E], **given: object) -> format.E:
    """An archive entry whose fields, apart from those given, are the row's attributes of the same names."""
    return kind(**{name: given[name] if name in given else getattr(row, name) for name in kind.__struct_fields__})


def site_entry(site: models.Site, slots: dict[int, int]) -> format.SiteEntry:
    """The site without its secrets. A webhook's address is one, as it is often all that it takes to post there."""
    source = entry_from(
        site,
        format.SourceEntry,
        key=renumbered_key(site.key, slots),
        last_run=site.project.last_run,
        had_headers=bool(site.sealed_headers),
        had_webhook=bool(site.project.webhook_url or site.project.mail_to),
        had_secrets=bool(site.secrets_origin),
    )
    live_rule = site.live_rule.number if site.live_rule else None
    return format.SiteEntry(site.name, site.locale, live_rule, source, steps_of(site), inputs_of(site))


def run_entries(project: models.Project, slots: dict[int, int]) -> format.Entries:
    numbers = dict(project.runs.values_list("id", "number"))
    rules = dict(project.rule_versions.values_list("id", "number"))
    runs = project.runs.select_related("job").defer("picture").order_by("number")
    yield format.RunEntry, (_run(run, rules[run.version_id], slots) for run in runs.iterator(20))

    records = models.RunRecord.objects.filter(run__project=project).order_by("run__number", "position")
    failures = models.FailedPage.objects.filter(run__project=project)
    for kind, rows in ((format.RunRecordEntry, records), (format.RunFailureEntry, failures)):
        yield kind, (entry_from(row, kind, run=numbers[row.run_id]) for row in rows.iterator(_BATCH))
    changes = models.RunChange.objects.filter(run__project=project).iterator(_BATCH)
    yield format.RunChangeEntry, (_change(row, numbers[row.run_id]) for row in changes)
    samples = models.RunSample.objects.filter(run__project=project).iterator(50)
    yield format.RunSampleEntry, (_sample(row, numbers[row.run_id]) for row in samples)
    offers = models.Repair.objects.filter(run__project=project).select_related("job").order_by("run__number")
    yield format.RepairEntry, (_repair(row, numbers[row.pk], rules) for row in offers.iterator(8))


def _job(job: models.Job) -> format.JobEntry:
    if job.active:
        return format.JobEntry("cancelled", "It was under way when the project was exported.", [], job.created, None)
    return entry_from(job, format.JobEntry)


def _run(run: models.Run, rule: int, slots: dict[int, int]) -> format.RunEntry:
    return entry_from(
        run,
        format.RunEntry,
        rule=rule,
        work=_job(run.job),
        tally=entry_from(run, format.RunCounts),
        filled=[(slots[slot], count) for slot, count in run.filled],
        key=renumbered_key(run.key, slots),
        steps=msgspec.json.decode(run.steps, type=Steps),
        inputs=msgspec.json.decode(run.inputs),
        ending=run.ended,
        alarms=tuple(alarms_of(run)),
        standard=msgspec.json.decode(run.standard, type=AcceptedNorms) if run.standard else None,
    )


def _change(row: models.RunChange, run: int) -> format.RunChangeEntry:
    return entry_from(row, format.RunChangeEntry, run=run, before=row.old, after=row.new)


def _sample(row: models.RunSample, run: int) -> format.RunSampleEntry:
    return format.RunSampleEntry(run, row.page, msgspec.json.decode(row.annotation, type=Annotation))


def _repair(row: models.Repair, run: int, rules: dict[int, int]) -> format.RepairEntry:
    rule = rules.get(row.version_id or 0)
    return format.RepairEntry(run, _job(row.job), rule, row.pages, repairs.changes_of(row), repairs.examples_of(row))
