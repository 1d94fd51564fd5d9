"""An HTTP response, and the errors for a URL that gave no page. Downloads and the browser use the same ones."""

import time
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct
from w3lib.encoding import html_encoding

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.html.size_guard import check_size

HTML_TYPES = ("text/html", "application/xhtml+xml")
URL_PUNCTUATION = "!$%&'()*+,/:;=?@[\\]^_`{|}~"
"""What is sent as it stands in a URL."""
BROKE_OFF = "the connection broke off before the whole page had arrived"
BAD_CERTIFICATE = "the secure connection failed, or the site's certificate is not valid"
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 522, 524)


class Response(Struct, frozen=True):
    """A server's answer, with its body unpacked."""

    url: str
    """Where the redirects, if any, ended."""
    status: int
    headers: dict[str, str]
    """By their names in lower case."""
    body: bytes = b""

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_json(self) -> bool:
        return self.media_type.endswith(("/json", "+json"))

    @property
    def retry_after(self) -> float | None:
        """The seconds for which the server asks not to be called."""
        from email.utils import parsedate_to_datetime

        with suppress(ValueError, OverflowError):
            if (asked := self.headers.get("retry-after", "")).isdecimal():
                return min(float(asked), 1e8)
            return max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
        return None

    def link(self, url: str | None) -> str | None:
        """A link of this page as a browser asks for it: with its query in the page's own encoding."""
        if url is None or url.isascii() or "?" not in url:
            return url
        start, _, rest = url.partition("?")
        query, mark, fragment = rest.partition("#")
        encoding = html_encoding(self.headers.get("content-type"), self.body)
        if encoding.startswith("utf"):
            return url
        escaped = quote(query.encode(encoding, "xmlcharrefreplace"), URL_PUNCTUATION)
        return f"{start}?{escaped}{mark}{fragment}"


class DataRequest(NamedTuple):
    """A request for data, as a page's script made it."""

    url: str
    body: bytes | None
    headers: dict[str, str]


class NotAPage(RollerError):
    """An address gave another kind of file."""


class LoadFailure(RollerError):
    """A URL gave no page."""

    def __init__(self, url: str, cause: object) -> None:
        super().__init__(f"{url} could not be loaded: {cause}.")
        self.url, self.cause = url, str(cause)


class Transient(LoadFailure):
    """A failure that may pass, so that the page is worth another try."""

    def __init__(self, url: str, cause: object, retry_after: float | None = None, *, is_overload: bool = False) -> None:
        """`is_overload` if the server said that it has too much to do."""
        super().__init__(url, cause)
        self.retry_after, self.is_overload = retry_after, is_overload


class TooSlow(Transient):
    """The page did not arrive, or its scripts did not end, within the limit."""

    def __init__(self, url: str) -> None:
        super().__init__(url, f"it is too slow, and took more than {limits.LOAD_SECONDS:g} seconds")


class SignInNeeded(LoadFailure):
    """The site answered with its sign-in page."""

    def __init__(self, url: str, cause: str = "it led to a sign-in page") -> None:
        super().__init__(url, f"{cause}, so the site needs your cookies or steps that sign in")


def too_many_redirects(url: str) -> LoadFailure:
    return LoadFailure(url, f"too many redirects (more than {limits.MAX_REDIRECTS})")


def check_status(url: str, response: Response) -> None:
    if (status := response.status) < 300:
        return
    cause = f"the server answered {status} {next((one.phrase for one in HTTPStatus if one == status), '')}".strip()
    if status not in _PASSING_STATUSES:
        raise SignInNeeded(url, cause) if status == 401 else LoadFailure(url, cause)
    raise Transient(url, cause, response.retry_after, is_overload=status in (429, 503))


def check_is_page(url: str, response: Response) -> None:
    check_status(url, response)
    if (kind := response.media_type) and kind not in HTML_TYPES and not response.is_json:
        what = "an image" if kind.startswith("image/") else f"a file of type {kind}"
        what = "a PDF" if kind == "application/pdf" else what
        raise NotAPage(f"{url} is {what}, not a web page.")
    if (length := response.headers.get("content-length", "")).isdecimal():
        check_size(int(length[:20]), url)


class BrowserCrashed(Transient):
    """The browser ended while it had the page, which need not be the page's fault."""
