"""The job behind the Repair button."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
from django.db import transaction

from annotator.jobs.monitor import JobMonitor
from annotator.models import Job, Repair, RuleVersion, Run
from annotator.schema import Schema
from annotator.services import network
from annotator.services.rules import versions
from annotator.services.rules.datasets import dataset_of, labelled_addresses
from annotator.services.runs.changes import baseline_of, renaming
from annotator.services.runs.checks import alarms_of
from annotator.services.runs.repairs import packed_examples
from annotator.services.runs.sources import crawl_options
from annotator.services.site_steps import steps_of
from learner.dataset.annotation import Annotation
from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.feeds.crawling import CrawlOptions, fetch_pages
from learner.feeds.crawling.inputs import expanded
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import key_of
from learner.feeds.repairing import Known, repair
from learner.progress import Stage
from learner.rules.rule_file import encode_rule
from learner.utilities.guard import Guard

MAX_PAGES = 60
_FAILED_PAGES = 10


def run(job: Job, monitor: JobMonitor) -> str:
    offer = Repair.objects.select_related("run__project", "run__version").filter(job=job).first()
    if offer is None:
        raise RollerError(f"Run {job.arguments['run']} has been deleted.")
    broken, rules = offer.run, offer.run.version.rule
    known = list(_known(broken))
    urls = _addresses(broken, known)
    options = crawl_options(job.site, urls, len(urls))
    fetching = Stage(monitor, 0, 0.6, message="Fetching the known pages as they are now")
    render = rules.rendered or rules.needs_browser
    snapshots = fetch_pages(
        urls, network.guard(broken.vouched), options, fetching, render=render, steps=steps_of(job.site)
    )
    if not snapshots:
        raise RollerError("No page of the site could be loaded, so the rule may not be at fault.")
    pages = [Page.from_snapshot(snapshot, url) for url, snapshot in snapshots.items()]
    try:
        repaired = repair(rules, known, pages, Stage(monitor, 0.6, 0.95))
    except RollerError as error:
        cause = str(error).partition(";")[0].removesuffix(".")
        raise RollerError(f"No rule could be learnt: {cause}. Add a page as it is now, label it and Learn.") from error
    offer.pages, offer.changes = len(pages), msgspec.json.encode(repaired.changes).decode()
    offer.examples = packed_examples(repaired.rules, repaired.examples, snapshots)
    offer.version = version = RuleVersion(
        project=job.project,
        site=job.site,
        guessed=broken.version.guessed or bool(repaired.guessed),
        learner=broken.version.learner,
        body=encode_rule(replace(repaired.rules, language=options.language)),
        slots=broken.version.slots,
        basis=broken.version.basis,
        labelled_pages=len(repaired.examples.labelled),
        learnt_from=labelled_addresses(repaired.examples),
        unscored_because=f"this rule was repaired after run {broken.number}, from values that were known before",
        warnings=monitor.problems,
    )
    with transaction.atomic():
        versions.save_new(version)
        offer.save(force_update=True)
    versions.bring_back(job.site, [version], Stage(monitor, 0.95, 1))
    return f"Learnt rule {version.number}."


def _known(broken: Run) -> Iterator[Known]:
    """The last good run's samples first, being fresher than the labels."""
    slots = broken.version.slot_ids
    if good := baseline_of(broken):
        renamed = renaming(good.version.slot_ids, slots)
        for sample in good.samples.all():
            said = msgspec.json.decode(sample.annotation, type=Annotation)
            yield Known(sample.page, sample.page, Annotation(tuple(map(renamed, said.records)), links=said.links))
    schema = Schema(broken.project)
    renamed = renaming({schema.path(slot): slot for slot in schema.slots}, slots)
    for page, said in dataset_of(broken.site, schema).labelled:
        yield Known(page.name, page.url, Annotation(tuple(map(renamed, said.records)), said.complete, links=said.links))


def _addresses(broken: Run, known: list[Known]) -> list[str]:
    """The source's first address leads, because the headers go to that one's host."""
    site = CrawlJob.of(broken.urls, CrawlOptions(), Guard(), None)
    first_inputs = next(iter(msgspec.json.decode(broken.inputs, type=list[dict[str, str]])), {})
    urls = [
        next(expanded(broken.urls[0], first_inputs)),
        *(page for alarm in alarms_of(broken) for page in alarm.pages),
        *(page for gap in (broken.ended.shortfalls if broken.ended else ()) for page in gap.pages),
        *(one.url for one in known if one.url and one.url in site.site),
        *broken.failures.filter(error="").values_list("page", flat=True)[:_FAILED_PAGES],
        *broken.samples.values_list("page", flat=True),
    ]
    return list({key_of(url): url for url in urls}.values())[:MAX_PAGES]
