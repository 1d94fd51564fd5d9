"""The addresses in a sitemap, a sitemap index, a plain list or a robots.txt."""

import re
from urllib.parse import urljoin, urlsplit

from lxml.etree import XMLSyntaxError
from scrapy.http import Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap, sitemap_urls_from_robots

from learner.errors import RollerError
from learner.feeds.crawling.journal import Role
from learner.utilities import limits
from learner.utilities.addresses import urls_in
from learner.utilities.html_file import check_size

_XML = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b")
_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://")


def is_robots_file(url: str) -> bool:
    return urlsplit(url).path == "/robots.txt"


def listed_in(response: Response) -> list[tuple[str, Role]] | None:
    """None if the response is no such file."""
    body = response.body
    if is_robots_file(response.url):
        named = list(sitemap_urls_from_robots(body, response.url))
        return [(url, "sitemap") for url in named or [urljoin(response.url, "/sitemap.xml")]]
    try:
        if gzip_magic_number(response):
            body = gunzip(body, max_size=limits.MAX_PAGE_BYTES)
        check_size(len(body), response.url)
        if _XML.search(body, 0, 2048):
            sitemap = Sitemap(body.lstrip())
            role: Role = "sitemap" if sitemap.type == "sitemapindex" else "start"
            return [(urljoin(response.url, entry["loc"]), role) for entry in sitemap if entry["loc"]]
    except (OSError, EOFError, ValueError, XMLSyntaxError) as error:
        raise RollerError(f"{response.url} is not a sitemap that can be read: it is damaged or too big.") from error
    return [(url, "start") for url in urls_in(body.decode(errors="replace"))] if _LIST.match(body) else None
