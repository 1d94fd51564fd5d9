"""The random draw of a run's pages. It is made once, as the run ends, so nobody can draw again for a better score."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from random import Random

import msgspec

from annotator.batches import as_json
from annotator.models import DrawnPage, Run
from annotator.services.rules.results import digest_of
from learner.dataset.browsing.steps import Steps
from learner.dataset.record import Extraction, Record, Value
from learner.feeds.crawling.journal import PageFindings, QueuedPage, key_of

MOST_PAGES = 100
Kind = DrawnPage.Kind
_Candidate = tuple[Extraction, Kind, str, str]
"""What a page gave, its kind, its address, and its `DrawnPage.way`."""


def texts_only(records: list[Record]) -> list[Record]:
    return [record.mapped(lambda _, value: Value(value.text)) for record in records]


class Draw:
    """Takes a run's pages one by one, and keeps a random few of each kind. Failed and empty pages have their chance."""

    def __init__(self, run: Run) -> None:
        self._run, self._dice, version = run, Random(), run.version
        self._has_steps = bool(msgspec.json.decode(run.steps, type=Steps).steps)
        self._seen = Counter[str]()
        self._kept: dict[Kind, list[DrawnPage]] = {kind: [] for kind in Kind}
        labelled = run.site.pages.exclude(annotation=None).filter(created__lte=version.created)
        urls = version.learnt_from if version.learnt_from is not None else labelled.values_list("url", flat=True)
        self._learnt_keys = {key_of(url) for url in urls if url}
        # An uploaded page, or one that clicks lead to, is known only by its records.
        known = [pk for pk, url in labelled.values_list("pk", "url") if not url or key_of(url) in self._learnt_keys]
        results = version.results.filter(page__in=known, record_count__gt=0)
        self._learnt_records = set(results.values_list("digest", flat=True))

    def take(self, entry: QueuedPage, visit: PageFindings) -> None:
        for extraction, kind, url, way in self._pages_of(entry, visit):
            if self._was_learnt_from(extraction, None if way else url):
                continue
            self._seen[kind] += 1
            if (place := self._dice.randrange(self._seen[kind])) < MOST_PAGES:
                drawn = DrawnPage(run=self._run, kind=kind, is_part=entry.role == "part", way=way)
                drawn.url, drawn.failure = (text.replace("\0", "%00") for text in (url, extraction.error or ""))
                drawn.gave = as_json(texts_only(extraction.records))
                self._kept[kind].insert(place, drawn)  # which keeps the list the start of a random order of them all
                del self._kept[kind][MOST_PAGES:]

    def _pages_of(self, entry: QueuedPage, visit: PageFindings) -> Iterator[_Candidate]:
        kind = Kind.DETAIL if entry.role in ("detail", "part") else Kind.LIST
        is_after_steps, addresses = self._has_steps and entry.row is not None, {key_of(entry.url)}
        for number, page in enumerate(visit.pages, 1):
            landed = page.gave.url or entry.url
            if number == 1 and not is_after_steps:
                url, way = entry.url, ""
            elif key_of(landed) not in addresses:
                url, way = landed, ""
            else:
                steps = f" that the steps lead to, with row {(entry.row or 0) + 1} of any inputs" * is_after_steps
                url, way = entry.url, f"page {number} of the list{steps}"
            addresses.add(key_of(landed))
            yield page.gave, kind, url, way
            for row, dialog in enumerate(page.opened, 1):
                if dialog and dialog.extraction:
                    yield dialog.extraction, Kind.DETAIL, url, f"what record {row} opens{f' on {way}' * bool(way)}"

    def _was_learnt_from(self, extraction: Extraction, url: str | None) -> bool:
        if url and not self._learnt_keys.isdisjoint((key_of(url), key_of(extraction.url or url))):
            return True
        return digest_of(self._run.version, extraction.records) in self._learnt_records

    @property
    def pages(self) -> list[DrawnPage]:
        """The kinds take turns, as a site's few lists may have as many values as its many detail pages."""
        return [one for turn in zip_longest(*self._kept.values()) for one in turn if one][:MOST_PAGES]

    def store(self) -> None:
        """The caller saves the run."""
        for position, drawn in enumerate(self.pages, 1):
            drawn.position = position
        DrawnPage.objects.bulk_create(self.pages)
        self._run.drawn_from = dict(self._seen)
