"""Where a site's runs get their pages."""

import re
from collections.abc import Sequence

import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from annotator.models import Site
from annotator.services import site_secrets
from annotator.services.encryption import encrypt
from annotator.services.network import visitor_of, vouched_for
from annotator.services.pages.loading import MAX_URLS
from annotator.services.site_secrets import forget_secrets, origin_of
from learner.dataset.browsing.steps import PLACEHOLDER
from learner.errors import RollerError
from learner.feeds.crawling.inputs import count_of
from learner.feeds.crawling.job import CrawlJob, CrawlOptions
from learner.utilities.guard import Guard
from learner.utilities.tables.url_lists import listed_urls
from learner.utilities.web.headers import headers_in
from learner.utilities.web.site import Site as Hosts
from learner.utilities.web.visitor import language_tag

MAX_PAGES = 1_000_000


@transaction.atomic
def set_source(
    site: Site,
    urls: str,
    *,
    sitemap: bool = False,
    max_pages: int = 1000,
    delay: float = 1,
    obey_robots: bool = True,
    language: str = "",
    headers: str | None = None,
    typed_by: User | None = None,
) -> None:
    """`headers` are lines of `Name: value`. None keeps the stored ones, unless the first address leaves their host."""
    if spaced := next((name for name in PLACEHOLDER.findall(urls) if " " in name), None):
        raise RollerError(f"In an address, the name of an input has no space. Rename “{spaced}”.")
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
    for url in crawl.urls:
        count_of(url)  # which refuses a range that runs backwards
    source = site.locked()
    source.urls, source.sitemap = list(dict.fromkeys(crawl.urls)), sitemap
    source.vouched = vouched_for(typed_by, source.urls) or [url for url in source.vouched if url in crawl.urls]
    source.max_pages, source.delay, source.obey_robots = max_pages, delay, obey_robots
    source.language = language_tag(language)
    origin = origin_of(crawl.urls[0])
    if headers is not None or crawl.options.headers or origin != source.headers_origin:
        kept = _headers_for(source, crawl.urls[0]) if headers is None else {}
        secrets = kept | crawl.options.headers
        source.sealed_headers = encrypt(msgspec.json.encode(secrets)) if secrets else ""
        source.headers_origin = origin if secrets else ""
    source.save()
    if source.secrets_origin not in ("", origin):
        forget_secrets(source)
    site.refresh_from_db()


def set_urls(site: Site, urls: str, typed_by: User | None = None) -> None:
    """Has runs start at these pages, with the other options as they are."""
    options = {name: getattr(site, name) for name in ("max_pages", "delay", "obey_robots", "language")}
    set_source(site, urls, typed_by=typed_by, **options)


def set_start(site: Site, url: str, *, is_vouched: bool) -> None:
    """Has runs start at one page, with all else as it is. A list of start pages that has it stays."""
    if url not in site.urls:
        if len(site.urls) > 1:
            raise RollerError(f"Runs start at {len(site.urls):,} other addresses. Change those under Runs, Setup.")
        set_urls(site, url)
    if is_vouched and url not in site.vouched:
        site.vouched.append(url)
        site.save(update_fields=["vouched"])


def without_logins(text: str) -> str:
    """For showing again what was typed."""
    return re.sub(r"(?<!\S)(\w+://)?[^\s/?#]+@", r"\1", text)


def crawl_options(site: Site, urls: Sequence[str], max_pages: int, *, sitemap: bool = False) -> CrawlOptions:
    """A crawl sends its headers to its first address's host, so it gets them only if they were given for that.

    It may type a secret on the host of any of its addresses, so it gets those only if all are of one site.
    """
    home, hosts = urls[0], Hosts(urls[:1])
    if (secrets := site_secrets.secrets_for(site, home)) and (other := next((u for u in urls if u not in hosts), None)):
        raise RollerError(
            f"The secrets are for {site.secrets_origin}, and {origin_of(other)} is another site. Add it as one."
        )
    return CrawlOptions(
        max_pages=max_pages,
        delay=site.delay,
        sitemap=sitemap,
        obey_robots=site.obey_robots,
        headers=_headers_for(site, urls[0]),
        language=site.language,
        secrets=secrets,
        sign_in_hosts=tuple(site_secrets.sign_in_hosts_for(site, home)),
        session=site_secrets.session_for(site, home),
    )


def _headers_for(site: Site, url: str) -> dict[str, str]:
    return visitor_of(site).headers if origin_of(url) == site.headers_origin else {}
