"""Scrapy's way out, which leads through the guard, and the manners that Scrapy does not have by itself."""

import asyncio
import time
from contextlib import closing, suppress
from typing import Protocol, cast
from urllib.parse import urlsplit

import requests
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.robotstxt import RobotParser
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from learner.errors import RollerError
from learner.feeds.crawling.job import MAX_WAIT_SECONDS, ROBOT, CrawlJob, cookies_in
from learner.feeds.crawling.journal import CrawlJournal
from learner.utilities import limits
from learner.utilities.guard import ForbiddenAddress
from learner.utilities.html.resources import media_type
from learner.utilities.urls import without_login
from learner.utilities.web.download import GuardedAdapter, read_body
from learner.utilities.web.responses import HTML_TYPES

_UNWANTED = ("image/", "video/", "audio/", "application/pdf", "application/zip")


class Transient(Exception):
    """A failure that is worth another try. The message is its cause."""


class Hung(Transient):
    """It is tried once more only, as every other page waits for the browser meanwhile."""


class Postponed(IgnoreRequest):
    """The crawl is stopping, and the page stays waiting."""


class _Spider(Protocol):
    job: CrawlJob
    journal: CrawlJournal
    closed_hosts: dict[str, str]

    def stop(self, cause: str) -> None: ...


def _spider_of(crawler: Crawler) -> _Spider:
    return cast(_Spider, crawler.spider)


def _host_of(request: Request) -> str:
    return urlsplit(request.url).hostname or ""


class GuardedDownloads(BaseDownloadHandler):
    """One request, with no redirect followed. The user's headers are added here, where Scrapy cannot pass them on."""

    async def download_request(self, request: Request) -> Response:
        spider, pause = _spider_of(self.crawler), f"pause {_host_of(request)}"
        while (seconds := float(spider.journal.noted(pause) or 0) - time.time()) > 0:
            if seconds > MAX_WAIT_SECONDS:
                spider.stop(f"{_host_of(request)} asks not to be called for {seconds / 60:.0f} minutes.")
                raise Postponed
            await asyncio.sleep(seconds)
        response = await asyncio.to_thread(_download, request, spider.job)
        # Noted before the next request leaves, and in the journal so that a restart does not cut the pause short.
        if response.status in (429, 503):
            seconds = max(spider.job.options.delay, 0.5) * 2 ** request.meta.get("retry_times", 0)
            with suppress(InvalidHeader, OverflowError):
                asked = (response.headers.get("Retry-After") or b"").decode("latin-1")
                seconds = Retry().parse_retry_after(asked)
            until = max(time.time() + min(seconds, 10**8), float(spider.journal.noted(pause) or 0))
            spider.journal.note(pause, str(until))
        return response


def _download(request: Request, job: CrawlJob) -> Response:
    own = {str(name).lower(): str(value) for name, value in request.headers.to_unicode_dict().items()}
    headers = {"accept-encoding": "gzip, deflate", **own, **job.headers_for(request.url)}
    if "cookie" in own:
        headers["cookie"] = "; ".join(map("=".join, cookies_in(headers["cookie"], own["cookie"]).items()))
    with closing(GuardedAdapter(job.guard, limits.LOAD_SECONDS)) as adapter:
        try:
            prepared = requests.Request("GET", without_login(request.url), headers=headers).prepare()
            with adapter.send(prepared, stream=True) as answer:
                kind = media_type(answer.headers.get("Content-Type"))
                unwanted = answer.status_code >= 300 or kind.startswith(_UNWANTED)
                body = b"" if unwanted else read_body(answer, limits.MAX_PAGE_BYTES)
        except ForbiddenAddress:
            raise
        except RollerError as error:
            raise Transient(str(error)) from None
        except requests.exceptions.SSLError:
            raise RollerError("the secure connection failed, or the site's certificate is not valid") from None
        except ValueError:
            raise RollerError("it is, or redirects to, a malformed address") from None
        except (requests.RequestException, HTTPError):
            if not adapter.expired:
                raise Transient("the connection broke off before the whole page had arrived") from None
        if adapter.expired:
            raise Transient(f"it is too slow, and took more than {limits.LOAD_SECONDS:g} seconds")
    received = Headers(encoding="latin-1")
    for name, value in answer.raw.headers.items():
        if name.lower() not in ("content-encoding", "content-length", "transfer-encoding"):
            received.appendlist(name, value)
    return (HtmlResponse if kind in HTML_TYPES else Response)(request.url, answer.status_code, received, body)


class Manners:
    """Stays on the site, keeps to Crawl-delay, and reads a robots.txt that fails as RFC 9309 says: as a refusal."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        crawler.signals.connect(self._slow_down, signals.robots_parsed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Manners":
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if not _is_for_robots(request) and not _spider_of(self._crawler).job.is_on_site(request.url):
            raise RollerError(f"it leads off the site, to {without_login(request.url)}")

    def process_response(self, request: Request, response: Response) -> Response:
        if _is_for_robots(request) and (response.status >= 500 or response.status == 429):
            return self._refusal(request, f"its robots.txt cannot be read, as the server answered {response.status}")
        return response

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        if _is_for_robots(request) and isinstance(exception, Transient):
            return self._refusal(request, str(exception))
        return None

    def _refusal(self, request: Request, cause: str) -> Response:
        asked = request.meta.get("redirect_urls", [request.url])[0]
        _spider_of(self._crawler).closed_hosts[urlsplit(asked).netloc] = cause
        return Response(request.url, body=b"User-agent: *\nDisallow: /")

    def _slow_down(self, robotparser: RobotParser, request: Request) -> None:
        spider, host = _spider_of(self._crawler), _host_of(request)
        delay = robotparser.crawl_delay(ROBOT) or 0
        if delay > spider.job.options.delay and self._crawler.engine:
            spider.journal.warn(f"The robots.txt of {host} asks for {delay:g} seconds between pages.")
            downloader = self._crawler.engine.downloader
            downloader.per_slot_settings[host] = {"delay": delay, "concurrency": 1}
            if slot := downloader.slots.get(host):
                slot.delay, slot.concurrency = delay, 1


def _is_for_robots(request: Request) -> bool:
    return bool(request.meta.get("dont_obey_robotstxt"))
