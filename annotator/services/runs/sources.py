"""Where a project's runs get their pages."""

import re
from collections.abc import Sequence

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import Project, Source
from annotator.services.encryption import encrypt
from annotator.services.network import visitor_of, vouched_for
from annotator.services.pages.loading import MAX_URLS
from learner.errors import RollerError
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.utilities.guard import Guard, endpoint
from learner.utilities.tables.url_lists import listed_urls
from learner.utilities.web.headers import headers_in
from learner.utilities.web.visitor import language_tag

MAX_PAGES = 1_000_000


def source_of(project: Project) -> Source:
    """Unsaved, and with no address, where the project has none yet."""
    return Source.objects.filter(project=project).first() or Source(project=project)


def locked_source(project: Project) -> Source:
    """Within a transaction. Whoever starts, ends or deletes a project's runs holds this lock."""
    return Source.objects.select_for_update().get_or_create(project=project)[0]


@transaction.atomic
def set_source(
    project: Project,
    urls: str,
    *,
    sitemap: bool = False,
    max_pages: int = 1000,
    delay: float = 1,
    obey_robots: bool = True,
    language: str = "",
    headers: str | None = None,
    typed_by: User | None = None,
) -> Source:
    """`headers` are lines of `Name: value`. None keeps the stored ones, unless the first address leaves their host."""
    typed = listed_urls(urls.replace("\0", ""))
    if not typed:
        raise RollerError("No address was found. Give a page or a sitemap, such as https://example.com/products.")
    if len(typed) > MAX_URLS:
        raise RollerError(f"That is {len(typed):,} addresses; a source can have {MAX_URLS:,}. Give a sitemap instead.")
    if max_pages > MAX_PAGES:
        raise RollerError(f"The page limit can be {MAX_PAGES:,} at most.")
    given = CrawlOptions(max_pages=max_pages, delay=delay, headers=headers_in(headers or ""))
    try:
        crawl = CrawlJob.of(typed, given, Guard(), None)  # which turns the first address's user:password@ into a header
    except RollerError as error:
        raise RollerError(without_logins(str(error))) from None
    source = locked_source(project)
    source.urls, source.sitemap = list(dict.fromkeys(crawl.urls)), sitemap
    source.vouched = vouched_for(typed_by, source.urls) or [url for url in source.vouched if url in crawl.urls]
    source.max_pages, source.delay, source.obey_robots = max_pages, delay, obey_robots
    source.language = language_tag(language)
    origin = _origin(crawl.urls[0])
    if headers is not None or crawl.options.headers or origin != source.headers_origin:
        kept = _headers_for(source, crawl.urls[0]) if headers is None else {}
        secrets = kept | crawl.options.headers
        source.sealed_headers = encrypt(msgspec.json.encode(secrets)) if secrets else ""
        source.headers_origin = origin if secrets else ""
    source.save()
    return source


def without_logins(text: str) -> str:
    """For showing again what was typed."""
    return re.sub(r"(?<!\S)(\w+://)?[^\s/?#]+@", r"\1", text)


def crawl_options(source: Source, urls: Sequence[str], max_pages: int, *, sitemap: bool = False) -> CrawlOptions:
    """A crawl sends its headers to its first address's host, so it gets them only if they were given for that."""
    return CrawlOptions(
        max_pages=max_pages,
        delay=source.delay,
        sitemap=sitemap,
        obey_robots=source.obey_robots,
        headers=_headers_for(source, urls[0]),
        language=source.language,
    )


def _headers_for(source: Source, url: str) -> dict[str, str]:
    return visitor_of(source.project).headers if _origin(url) == source.headers_origin else {}


def _origin(url: str) -> str:
    host, port = endpoint(url)
    scheme = url.partition(":")[0]
    return f"{scheme}://{host}" + ("" if (scheme, port) in (("http", 80), ("https", 443)) else f":{port}")
