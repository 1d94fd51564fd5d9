"""Runs a rule over many pages, in order and in flat memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby
from typing import Unpack

from msgspec.structs import replace

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction
from learner.dataset.sources import Sources, Unreadable, WebAccess, is_url, read_ahead
from learner.errors import RollerError
from learner.rules.rule_set import RuleSet
from learner.utilities import limits
from learner.utilities.urls import without_login


def extract_all(
    rules: RuleSet,
    locations: Sequence[str],
    *,
    located: bool = False,
    check_next: bool = False,
    **access: Unpack[WebAccess],
) -> Iterator[Extraction]:
    """`check_next` also looks for each list's link to its next page, and notes where that seems lost."""
    with Sources(locations, render=False, **for_rule(rules, access)) as sources:
        extract_urls = cache(lambda: _url_extractor(rules, sources, located, check_next))
        for are_urls, some in groupby(locations, is_url):
            if are_urls:
                yield from extract_urls()(some)
            else:
                pages = read_ahead(chain.from_iterable(map(sources.read, some)))
                yield from map(partial(extract_one, rules, located=located, check_next=check_next), pages)


def for_rule(rules: RuleSet, access: WebAccess) -> WebAccess:
    """The rule's steps sign in and, unless the user names a language, pages are asked for in the rule's."""
    signing_in: WebAccess = (
        {"sign_in": rules.steps.sign_in, "without_browser": rules.without_browser} if rules.steps else {}
    )
    return signing_in | access | {"language": access.get("language") or rules.language}


def _url_extractor(
    rules: RuleSet, sources: Sources, located: bool, check_next: bool
) -> Callable[[Iterable[str]], Iterator[Extraction]]:
    from learner.rules.live_reading import LiveReader
    from learner.utilities.threads import mapped_ahead

    reader = LiveReader(rules, sources.session, follows_links=False, reads_data=not located)

    def extract(url: str) -> Extraction:
        try:
            found = reader.load(url)
        except RollerError as error:
            return Extraction(without_login(url), error=str(error))
        return replace(_finished(rules, found.page, found.extraction, located, check_next), page=without_login(url))

    return partial(mapped_ahead, extract, threads=limits.AT_A_TIME)


def detached(extraction: Extraction) -> Extraction:
    """The same with no tie to the page's tree, so that it can be stored or sent."""
    records = [record.mapped(lambda _, value: replace(value, source=None)) for record in extraction.records]
    return replace(extraction, records=records)


def extract_one(rules: RuleSet, page: Page | Unreadable, *, located: bool, check_next: bool = False) -> Extraction:
    if isinstance(page, Unreadable):
        return Extraction(page.name, error=page.cause)
    try:
        extraction = rules.extract(page)
    except RollerError as error:
        return Extraction(page.name, page.url, error=str(error))
    return _finished(rules, page, extraction, located, check_next)


def _finished(rules: RuleSet, page: Page, extraction: Extraction, located: bool, check_next: bool) -> Extraction:
    if len(extraction.records) > 1 and rules.template_of(extraction).links:
        from learner.rules.findings import Findings

        extraction = replace(
            extraction, unreached=Findings(rules, page, extraction=extraction).unreached(check_next=check_next)
        )
    return extraction.located(page) if located else extraction
