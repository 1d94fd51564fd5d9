"""A site's rule versions: which is live, how two differ, and whose records are kept.

Every version keeps its rule and its scores. Records can be extracted again from the stored pages at any time, so only
the live version and the few that were used last keep theirs.
"""

from collections import defaultdict
from dataclasses import replace

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotator.models import Page, PageResult, RecordRow, RuleVersion, Site, StoredIndex
from annotator.reporting.cells import as_text
from annotator.services.rules import results
from annotator.services.site_steps import steps_of
from learner.dataset.record import Record
from learner.dataset.record_diff import Plain, RecordChange, changes
from learner.progress import Monitor
from learner.rules.rule_file import encode_rule

KEPT = 5
"""Versions that keep their records, besides the live one."""


@transaction.atomic
def save_new(version: RuleVersion) -> None:
    version.number = (version.project.rule_versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.save()


@transaction.atomic
def make_live(version: RuleVersion) -> None:
    """Makes the version, which must have its records by now, its site's live one."""
    site = version.site
    site.live_rule = version
    site.save(update_fields=["live_rule"])
    _note_use(site, [version])


def bring_back(site: Site, versions: list[RuleVersion], monitor: Monitor) -> None:
    """Extracts whatever records the versions lack."""
    _note_use(site, versions)
    for version in versions:
        results.fill_in(version, monitor)


@transaction.atomic
def _note_use(site: Site, versions: list[RuleVersion]) -> None:
    site.rule_versions.filter(pk__in=[version.pk for version in versions]).update(used=timezone.now())
    live = Site.objects.values_list("live_rule", flat=True).get(pk=site.pk)
    idle = site.rule_versions.exclude(pk=live or 0).order_by("-used", "-number").values_list("pk", flat=True)
    PageResult.objects.filter(version__in=list(idle[KEPT:])).only("id").delete()
    StoredIndex.objects.filter(version__in=idle).delete()


def differing_pages(before: RuleVersion, after: RuleVersion) -> tuple[list[int], int]:
    """The ids of the pages on which the versions' records differ, and the number of pages that both have run on."""
    old, new = (dict(version.results.values_list("page_id", "digest")) for version in (before, after))
    shared = sorted(old.keys() & new.keys())
    return [page for page in shared if old[page] != new[page]], len(shared)


def changes_on(page_ids: list[int], before: RuleVersion, after: RuleVersion) -> list[tuple[Page, list[RecordChange]]]:
    """The differences between two versions' records, page by page. Their slots have ids for names."""
    old, new = (_records(version, page_ids) for version in (before, after))
    return [(page, changes(page.name, old[page.pk], new[page.pk])) for page in Page.objects.filter(pk__in=page_ids)]


def _records(version: RuleVersion, page_ids: list[int]) -> dict[int, list[Record]]:
    records = defaultdict(list)
    for row in RecordRow.objects.filter(result__version=version, result__page__in=page_ids).select_related("result"):
        records[row.result.page_id].append(results.by_slot_id(version, row.record))
    return records


def values_by_slot(record: Plain | None) -> dict[int, list[str]]:
    """One side of a change, with its nested records flattened."""
    found: dict[int, list[str]] = defaultdict(list)
    for slot, values in (record or {}).items():
        for value in values:
            if isinstance(value, dict) and "amount" not in value:
                for inner, texts in values_by_slot(value).items():
                    found[inner] += texts
            else:
                found[int(slot)].append(as_text(value))
    return found


def rule_file(version: RuleVersion) -> bytes:
    """The version's rule, with its site's present steps, so that `roller crawl` does what a run does."""
    steps = steps_of(version.site)
    return encode_rule(replace(version.rule, steps=steps)) if steps else bytes(version.body)
