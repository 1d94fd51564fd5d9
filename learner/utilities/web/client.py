"""Roller's one HTTP client. libcurl does the work, through the guard and within a size and a time."""

import os
import re
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

import pycurl

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.guard import LOOPBACK, Guard, Unreachable, endpoint
from learner.utilities.urls import Login, is_route, origin_as_written, without_login
from learner.utilities.web import company_proxy, responses
from learner.utilities.web.cookies import CookieJar
from learner.utilities.web.responses import LoadFailure, Response, TooSlow, Transient
from learner.utilities.web.visitor import USER_AGENT, Visitor

_REDIRECTS = (301, 302, 303, 307, 308)
_NO_PAGES = re.compile(r"(?:image|video|audio)/|application/(?:pdf|zip)")
_ERROR_BODY_BYTES = 1 << 16
_ROUTE_SECONDS = 60
_URL = re.compile(r"(https?)://[^/?#]*([^#]*)", re.IGNORECASE)
_MALFORMED = "it is, or redirects to, a malformed address"
_INSECURE = (pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE)


class Request(NamedTuple):
    """What to ask of a URL, where it is more than to GET a page."""

    headers: Mapping[str, str] = {}
    body: bytes | None = None
    """It makes the request a POST."""
    accept: str = "text/html,application/xhtml+xml,*/*;q=0.8"
    max_bytes: int | None = None
    """A longer body is cut a little after this many. By default it is the limit on a page, and media are not read."""
    seconds: float | None = None


PAGE = Request()
Around = Callable[[str], AbstractContextManager[object]]
"""Surrounds the request for a URL, and may delay or refuse it."""


class _Route(NamedTuple):
    proxy: str | None
    addresses: list[str]
    """Without a proxy, the host's IP addresses that the guard allows."""
    expires: float


class HttpClient:
    """Sends requests as one visitor, with one jar of cookies and connections that stay open. Any thread may use it."""

    def __init__(self, guard: Guard, visitor: Visitor | None = None) -> None:
        self.guard, self.visitor = guard, visitor or Visitor()
        self.jar = CookieJar(self.visitor)
        self._logins: dict[str, Login] = {}
        self._routes: dict[tuple[str, str, int], _Route] = {}
        self._idle: list[pycurl.Curl] = []
        self._usual_headers = {
            "user-agent": USER_AGENT,
            "accept-language": ",".join(self.visitor.languages) + ";q=0.9" * (len(self.visitor.languages) > 1),
            "accept-encoding": "gzip, deflate",
        }

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def add_login(self, login: Login) -> None:
        self._logins = self._logins | {login.origin: login}

    @property
    def has_own_headers(self) -> bool:
        return bool(self._logins or self.visitor.headers.keys() - {"cookie"})

    def own_headers(self, url: str) -> dict[str, str]:
        """The user's headers for a URL, without their cookies."""
        own = dict(self.visitor.headers) if self.visitor.headers and self.visitor.is_home(url) else {}
        own.pop("cookie", None)
        login = self._logins.get(origin_as_written(url))
        return own | {"authorization": login.authorization} if login else own

    def fetch(self, url: str, request: Request = PAGE, around: Around = nullcontext, *, name: str = "") -> Response:
        """Follows redirects. `name` is what errors call the URL."""
        deadline, target, name = request.seconds or limits.LOAD_SECONDS, url, name or url
        for _ in range(limits.MAX_REDIRECTS + 1):
            with around(target):
                began = time.monotonic()
                response = self.send(target, request._replace(seconds=deadline), name=name)
            if response.status not in _REDIRECTS or not (location := response.headers.get("location")):
                return response
            deadline = max(deadline - (time.monotonic() - began), 0.1)
            before, target = (
                target,
                redirect_target(name, target, quote(location, responses.URL_PUNCTUATION + "#", "latin-1")),
            )
            # A body and its headers may hold a secret, so they do not go on to another origin.
            if response.status <= 303 or origin_as_written(before) != origin_as_written(target):
                request = request._replace(body=None, headers={})
        raise responses.too_many_redirects(name)

    def send(self, url: str, request: Request = PAGE, *, name: str = "") -> Response:
        """One request, whatever status it gets. `name` is what errors call the URL."""
        name = name or url
        try:
            curl = self._idle.pop()
        except IndexError:
            curl = self._new_handle()
        try:
            self._aim(curl, url, name)
            self._describe(curl, url, request)
            return self._perform(curl, url, request, name)
        finally:
            self._idle.append(curl)

    def _new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        curl.setopt(pycurl.SHARE, self.jar.share)
        curl.setopt(pycurl.COOKIEFILE, "")  # turns cookies on
        curl.setopt(pycurl.NOPROXY, "")  # `_route` has decided
        curl.setopt(pycurl.PROXYAUTH, pycurl.HTTPAUTH_ANY)
        curl.setopt(pycurl.HTTP_CONTENT_DECODING, False)  # it takes a stream that ends early for a whole one
        curl.setopt(pycurl.CONNECT_TO, [f"{host}::{LOOPBACK}:{port}" for host, port in self.guard.stand_ins])
        curl.setopt(pycurl.BUFFERSIZE, 1 << 18)
        curl.setopt(pycurl.CONNECTTIMEOUT_MS, int(1000 * limits.CONNECT_SECONDS))
        with suppress(pycurl.error):  # Windows' own TLS has no such option
            curl.setopt(pycurl.CAPATH, None)  # with a folder of authorities, they would be read for each connection
        return curl

    def _route(self, scheme: str, host: str, port: int) -> _Route:
        route = self._routes.get((scheme, host, port))
        if route is None or route.expires < time.monotonic():
            if proxy := None if self.guard.stand_in_for(host) else company_proxy.proxy_for(scheme, host, port):
                self.guard.check_for_proxy(host, port)
            addresses = [] if proxy else self.guard.addresses(host, port)
            route = self._routes[scheme, host, port] = _Route(proxy, addresses, time.monotonic() + _ROUTE_SECONDS)
        return route

    def _aim(self, curl: pycurl.Curl, url: str, name: str) -> None:
        """Points libcurl at the host that the guard has seen, and lets it connect to no other address."""
        (host, port), parts = endpoint(url), _URL.match(url)
        if parts is None or not re.fullmatch(r"[\w.-]+|[\da-f:.]+", host, re.ASCII):
            raise LoadFailure(name, _MALFORMED)
        scheme = parts[1].lower()
        try:
            proxy, addresses, _ = self._route(scheme, host, port)
        except RollerError as error:
            raise (Transient if isinstance(error, Unreachable) else LoadFailure)(name, error) from error

        def open_socket(_: int, wanted: Any) -> socket.socket | int:
            allowed = proxy or wanted.addr[0] in addresses
            return socket.socket(wanted.family, wanted.socktype, wanted.protocol) if allowed else pycurl.SOCKET_BAD

        bracketed = [f"[{one}]" if ":" in one else one for one in (host, *addresses)]
        path = quote(parts[2], responses.URL_PUNCTUATION, errors="replace")
        curl.setopt(pycurl.URL, f"{scheme}://{bracketed[0]}:{port}{path}")
        curl.setopt(pycurl.PROXY, proxy or "")
        curl.setopt(pycurl.OPENSOCKETFUNCTION, open_socket)
        if addresses:
            curl.setopt(pycurl.RESOLVE, [f"{bracketed[0]}:{port}:{','.join(bracketed[1:])}"])
        if scheme == "https":
            curl.setopt(pycurl.CAINFO, os.fsencode(_authorities(os.environ.get("REQUESTS_CA_BUNDLE"))))

    def _describe(self, curl: pycurl.Curl, url: str, request: Request) -> None:
        headers = {**self._usual_headers, "accept": request.accept, **self.own_headers(url), **request.headers}
        curl.setopt(pycurl.HTTPHEADER, [b"expect:", *(f"{name}: {value}".encode() for name, value in headers.items())])
        curl.setopt(pycurl.COOKIE, self.jar.given_for(url).encode() or None)
        curl.setopt(pycurl.TIMEOUT_MS, int(1000 * (request.seconds or limits.LOAD_SECONDS)))
        if request.body is None:
            curl.setopt(pycurl.HTTPGET, True)
        else:
            curl.setopt(pycurl.POSTFIELDS, request.body)
        # Python hears Ctrl-C only while its own code runs, so libcurl has to call some while it waits.
        is_main = threading.current_thread() is threading.main_thread()
        curl.setopt(pycurl.NOPROGRESS, not is_main)
        if is_main:
            curl.setopt(pycurl.XFERINFOFUNCTION, lambda *_: None)

    def _perform(self, curl: pycurl.Curl, url: str, request: Request, name: str) -> Response:
        transfer = _Transfer(url, request)
        curl.setopt(pycurl.HEADERFUNCTION, transfer.header_lines.append)
        curl.setopt(pycurl.WRITEFUNCTION, transfer.write)
        try:
            curl.perform()
        except pycurl.error as error:
            # Many servers end a body of no stated length without saying goodbye in TLS, and browsers allow it.
            is_whole = "eof" in str(error).lower() and transfer.ends_with_connection
            if not (transfer.is_cut or is_whole):
                raise self._failure(int(error.args[0]), curl, url, name) from None
        if self.jar.given_for(url):
            for line in transfer.header_lines:
                if line[:11].lower() == b"set-cookie:":
                    self.jar.renew(line[11:].partition(b"=")[0].strip().decode(errors="replace"))
        return transfer.response(name)

    def _failure(self, code: int, curl: pycurl.Curl, url: str, name: str) -> LoadFailure:
        if code in _INSECURE:
            return LoadFailure(name, responses.BAD_CERTIFICATE)
        if code == pycurl.E_URL_MALFORMAT:
            return LoadFailure(name, _MALFORMED)
        if not curl.getinfo(pycurl.REQUEST_SIZE) or curl.getinfo(pycurl.HTTP_CONNECTCODE) >= 300:
            host, port = endpoint(url)
            route = self._routes.pop((url.partition(":")[0].lower(), host, port), None)
            cause = company_proxy.unreachable() if route and route.proxy else f"{host}:{port} is unreachable"
            return Transient(name, cause)
        return TooSlow(name) if code == pycurl.E_OPERATION_TIMEDOUT else Transient(name, responses.BROKE_OFF)


class _Transfer:
    """One response as it arrives."""

    def __init__(self, url: str, request: Request) -> None:
        self._url, self._is_for_page = url, request.max_bytes is None
        self._limit = self._room = limits.MAX_PAGE_BYTES if request.max_bytes is None else request.max_bytes
        self.header_lines: list[bytes] = []
        self._head: Response | None = None
        self._pieces: list[bytes] = []

    @property
    def is_cut(self) -> bool:
        return self._room < 0

    @property
    def ends_with_connection(self) -> bool:
        is_http_1 = b"\r\n" in self.header_lines[-1:] and self.header_lines[0].startswith(b"HTTP/1")
        return is_http_1 and not {"content-length", "transfer-encoding"} & self._parsed_head().headers.keys()

    def write(self, piece: bytes) -> int | None:
        if self._head is None:
            self._head = head = self._parsed_head()
            if head.status >= 300 or (self._is_for_page and _NO_PAGES.match(head.media_type)):
                self._room = min(self._room, _ERROR_BODY_BYTES)
        self._pieces.append(piece)
        self._room -= len(piece)
        return 0 if self._room < 0 else None

    def _parsed_head(self) -> Response:
        status, headers = 0, dict[str, str]()
        for line in self.header_lines:
            name, colon, value = line.decode("latin-1").partition(":")
            if name.startswith("HTTP/"):  # a proxy's or an interim response may come first
                status, headers = int(name.split()[1][:3]), {}
            elif colon:
                headers[name.lower()] = value.strip()
        return Response(self._url, status, headers)

    def response(self, name: str) -> Response:
        head, body = self._head or self._parsed_head(), b"".join(self._pieces)
        if (coding := head.headers.get("content-encoding")) and head.status < 300 and not self.is_cut:
            from learner.utilities.web.content_coding import CutShort, decoded

            try:
                body = decoded(body, {"Content-Encoding": coding}.get, self._limit)
            except CutShort:
                raise Transient(name, responses.BROKE_OFF) from None
        return Response(head.url, head.status, head.headers, body)


def redirect_target(name: str, url: str, location: str) -> str:
    """Where a redirect from `url` leads. A route in the fragment carries over, as in browsers."""
    if re.match(r"(?i)(?!https?:)[a-z][a-z\d+.-]*:", location):
        raise LoadFailure(name, "it redirects to an address that is not http or https")
    try:
        endpoint(target := without_login(urljoin(url, location)))
    except (ValueError, RollerError):
        raise LoadFailure(name, _MALFORMED) from None
    return f"{target}#{url.partition('#')[2]}" if is_route(url) and "#" not in target else target


@cache
def _authorities(bundle: str | None) -> str:
    """The file of certificate authorities. A company names its own in REQUESTS_CA_BUNDLE."""
    import certifi

    if bundle and not Path(bundle).is_file():
        raise RollerError(f"REQUESTS_CA_BUNDLE names {bundle}, which is not a file.")
    return bundle or certifi.where()
