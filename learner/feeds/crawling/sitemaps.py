"""The URLs in a sitemap, a sitemap index, an RSS or Atom feed, a plain list or a robots.txt."""

import re
import zlib
from gzip import GzipFile
from io import BytesIO
from urllib.parse import urljoin, urlsplit

from learner.errors import RollerError
from learner.feeds.crawling.journal import Role
from learner.utilities import limits
from learner.utilities.decoding import decode_text
from learner.utilities.html.size_guard import check_size
from learner.utilities.urls import urls_in
from learner.utilities.web.client import HttpClient
from learner.utilities.web.responses import Response

_XML = re.compile(rb"(?s)(?>\xef\xbb\xbf|\s|<[?!].*?>)*+<((?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF))\b([^<>]*/>)?")
_LIST = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://")
_NAMED_IN_ROBOTS = re.compile(r"(?im)^\s*sitemap\s*:\s*(\S+)")
_LINKS = """/*/*[local-name() = 'url' or local-name() = 'sitemap']/*[local-name() = 'loc']/text()
    | //*[local-name() = 'item']/*[local-name() = 'link']/text()
    | /*/*[local-name() = 'entry']/*[local-name() = 'link'][not(@rel) or @rel = 'alternate']/@href"""


def is_robots_file(url: str) -> bool:
    return "/robots.txt" in url and urlsplit(url).path == "/robots.txt"


def listed_in(response: Response, asked: str) -> list[tuple[str, Role]] | None:
    """None if the response is no such file. One that is cut off is an error, or pages would pass for removed."""
    body = response.body
    if is_robots_file(asked):
        named = _NAMED_IN_ROBOTS.findall(decode_text(body))
        return [(urljoin(response.url, url), "sitemap") for url in named or ["/sitemap.xml"]]
    try:
        if body.startswith(b"\x1f\x8b"):
            body = GzipFile(fileobj=BytesIO(body)).read(limits.MAX_PAGE_BYTES + 1)
        check_size(len(body), asked)
        if root := _XML.match(body, 0, 4096):
            if not (root[2] or re.search(rb"</%s\s*>" % root[1], body)):
                raise EOFError
            role: Role = "sitemap" if root[1].endswith(b"sitemapindex") else "start"
            return [(urljoin(response.url, link), role) for link in _links_in(body)]
    except (OSError, EOFError, ValueError, zlib.error, SyntaxError) as error:
        raise RollerError(f"{asked} is not a sitemap that can be read: it is damaged or cut off.") from error
    return [(url, "start") for url in urls_in(decode_text(body))] if _LIST.match(body) else None


def first_pages(client: HttpClient, url: str) -> list[str]:
    """The pages that such a file lists, or that the first one to which it leads does. Any other file has none."""
    for _ in range(3):  # robots.txt, an index, a sitemap
        listed = listed_in(client.fetch(url), url) or []
        if not listed or listed[0][1] != "sitemap":
            break
        url = listed[0][0]
    return [one for one, role in listed if role == "start"]


def _links_in(xml: bytes) -> list[str]:
    from lxml import etree

    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    # Many sites leave the ampersands of a URL bare.
    xml = re.sub(rb"(?s)(<!\[CDATA\[.*?]]>)|&(?!#?\w+;)", lambda found: found[1] or b"&amp;", xml[xml.index(b"<") :])
    return [link.strip() for link in etree.fromstring(xml, parser).xpath(_LINKS) if link.strip()]
