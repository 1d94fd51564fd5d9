"""The addresses in a sitemap, a sitemap index, a plain list or a robots.txt."""

import re
import zlib
from gzip import GzipFile
from io import BytesIO
from urllib.parse import urljoin, urlsplit

from lxml.etree import XMLSyntaxError
from scrapy.http import Response
from scrapy.utils.gz import gzip_magic_number
from scrapy.utils.sitemap import Sitemap, sitemap_urls_from_robots

from learner.errors import RollerError
from learner.feeds.crawling.journal import Role
from learner.utilities import limits
from learner.utilities.html.size_guard import check_size
from learner.utilities.urls import urls_in

_XML = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b")
_XML_END = re.compile(rb"</(?:\w+:)?(?:urlset|sitemapindex)\s*>|<(?:\w+:)?(?:urlset|sitemapindex)\b[^<>]*/>")
_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://")


def is_robots_file(url: str) -> bool:
    return urlsplit(url).path == "/robots.txt"


def listed_in(response: Response) -> list[tuple[str, Role]] | None:
    """None if the response is no such file.

    Scrapy reads as much as there is of a file that was cut off, and the pages that it lost would pass for removed.
    """
    body = response.body
    if is_robots_file(response.url):
        named = list(sitemap_urls_from_robots(body, response.url))
        return [(url, "sitemap") for url in named or [urljoin(response.url, "/sitemap.xml")]]
    try:
        if gzip_magic_number(response):
            body = GzipFile(fileobj=BytesIO(body)).read(limits.MAX_PAGE_BYTES + 1)
        check_size(len(body), response.url)
        if _XML.search(body, 0, 2048):
            if not _XML_END.search(body):
                raise EOFError
            sitemap = Sitemap(body.lstrip())
            role: Role = "sitemap" if sitemap.type == "sitemapindex" else "start"
            return [(urljoin(response.url, entry["loc"]), role) for entry in sitemap if entry["loc"]]
    except (OSError, EOFError, ValueError, zlib.error, XMLSyntaxError) as error:
        raise RollerError(f"{response.url} is not a sitemap that can be read: it is damaged or cut off.") from error
    return [(url, "start") for url in urls_in(body.decode(errors="replace"))] if _LIST.match(body) else None
