"""The joining of stored list pages with the stored detail pages that their records link to."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from annotator.models import Page, PageResult, RecordRow, RuleVersion
from annotator.reporting.record_index import RowIds
from annotator.services.pages.store import documents
from learner.dataset.record import Extraction
from learner.feeds.crawling.journal import key_of
from learner.rules.findings import Findings


class _ListedPage(NamedTuple):
    """A stored page's template, its rows, and the key of the address that each links to."""

    template: str
    rows: list[int]
    links: list[str | None]


def joined_rows(version: RuleVersion) -> tuple[list[RowIds], int]:
    """The rows of each record, in the pages' order, and how many records link to a detail page that gave none."""
    _note_links(version)
    rows = defaultdict(list)
    for result, row in RecordRow.objects.filter(result__version=version).values_list("result_id", "id"):
        rows[result].append(row)
    stored = version.results.order_by("page_id").values_list("id", "template", "links", "page__name", "page__url")
    results = [one for one in stored if one[0] in rows]
    pages = {result: _ListedPage(template, rows[result], links or []) for result, template, links, *_ in results}
    if not any(page.links for page in pages.values()):
        return [(row,) for page in pages.values() for row in page.rows], 0
    by_address = {key_of(address): result for result, _, _, *addresses in results for address in addresses if address}
    used, lacking = set[int](), 0

    def target(link: str | None, above: tuple[str, ...]) -> int | None:
        result = by_address.get(link or "")
        return None if result is None or pages[result].template in above else result

    def records(result: int, above: tuple[str, ...] = ()) -> Iterator[RowIds]:
        nonlocal lacking
        page = pages[result]
        used.add(result)
        for at, row in enumerate(page.rows):
            link = page.links[at] if at < len(page.links) else None
            if (detail := target(link, (*above, page.template))) is None:
                lacking += link is not None
                yield (row,)
            else:
                yield from ((row, *rest) for rest in records(detail, (*above, page.template)))

    linked = {target(link, (page.template,)) for page in pages.values() for link in page.links}
    found: dict[int, list[RowIds]] = {}
    for result in sorted(pages, key=linked.__contains__):  # pages that only link to each other must not be lost
        if result not in used:
            found[result] = list(records(result))
    return [ids for result in pages for ids in found.get(result, ())], lacking


def _linking_templates(version: RuleVersion) -> list[str]:
    return [one.name for one in version.rule.templates if one.links and (one.links.detail or one.links.rest)]


def lacks_detail_link(version: RuleVersion) -> bool:
    """Whether it knows several kinds of page with records, and no link by which to join them."""
    return sum(not one.is_index for one in version.rule.templates) > 1 and not _linking_templates(version)


def _note_links(version: RuleVersion) -> None:
    """Reads the detail links of the pages that have not been read for them yet."""
    rules, linking = version.rule, _linking_templates(version)
    unread = version.results.filter(template__in=linking, links__isnull=True, record_count__gt=0)
    results = {one.page_id: one for one in unread}
    for page, document in documents(Page.objects.filter(results__in=unread).defer("sketch")):
        if result := results.get(page.pk):
            records = [row.record for row in result.rows.all()]
            found = Findings(rules, document, extraction=Extraction(page.name, None, records, template=result.template))
            PageResult.objects.filter(pk=result.pk).update(links=[url and key_of(url) for url in found.details])
