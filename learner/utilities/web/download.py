"""A plain download, through the guard and within a size and a time."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import requests
from msgspec.structs import replace
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import HTTPError

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.guard import Guard
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.resources import Fetched, with_resources
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import Login
from learner.utilities.web import responses

_USER_AGENT = "Mozilla/5.0 (compatible; Roller)"
_PARALLEL = 6  # what browsers allow themselves for one host


def download_page(url: str, guard: Guard, login: Login | None = None, *, resources: bool = True) -> Snapshot:
    with _get(url, guard, login, limits.LOAD_SECONDS, "text/html,application/xhtml+xml,*/*;q=0.8") as response:
        content_type = response.headers.get("Content-Type")
        responses.check_page_headers(url, content_type, response.headers.get("Content-Length"))
        body = read_body(response, limits.MAX_PAGE_BYTES)
    snapshot = snapshot_from_bytes(body, url, content_type=content_type, url=response.url)
    if not resources:
        return snapshot
    deadline = time.monotonic() + limits.LOAD_SECONDS
    missed: list[str] = []

    def fetch(address: str) -> Fetched | None:
        with suppress(RollerError):
            if (seconds := deadline - time.monotonic()) > 0:
                with _get(address, guard, login, seconds, "*/*") as answer:
                    moved = answer.url if answer.history else None
                    content = read_body(answer, limits.MAX_RESOURCE_BYTES)
                    return Fetched(answer.headers.get("Content-Type", ""), content, moved)
        missed.append(address)
        return None

    with ThreadPoolExecutor(_PARALLEL) as pool:
        snapshot = with_resources(snapshot, fetch, mapper=pool.map)
    if missed:
        warning = f"{len(missed)} of the page's style sheets and images could not be loaded, such as {min(missed)}."
        return replace(snapshot, warnings=(*snapshot.warnings, warning))
    return snapshot


class GuardedAdapter(HTTPAdapter):
    """Gets its sockets from the guard, and cuts them after `seconds`: a read timeout lets a trickle go on for ever."""

    def __init__(self, guard: Guard, seconds: float) -> None:
        super().__init__()
        self.expired = False
        self._guard = guard
        self._sockets: list[socket.socket] = []
        self.poolmanager.pool_classes_by_scheme = {
            "http": self._guarded(HTTPConnectionPool),
            "https": self._guarded(HTTPSConnectionPool),
        }
        self._timer = threading.Timer(seconds, self._expire)
        self._timer.daemon = True
        self._timer.start()

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        """The one setting of requests' environment that is taken: a company's own certificate authorities."""
        bundle = os.environ.get("REQUESTS_CA_BUNDLE")
        if bundle and (request.url or "").startswith("https:") and not Path(bundle).exists():
            raise RollerError(f"REQUESTS_CA_BUNDLE names {bundle}, which does not exist")
        options["verify"] = bundle or True
        return super().send(request, *arguments, **options)

    def _guarded(self, pool: type[HTTPConnectionPool]) -> type:
        methods = {"_new_conn": lambda connection: self._connect(connection.host, connection.port)}
        return type(pool.__name__, (pool,), {"ConnectionCls": type("Connection", (pool.ConnectionCls,), methods)})

    def _connect(self, host: str, port: int) -> socket.socket:
        connection = self._guard.connect(host, port)
        self._sockets.append(connection.dup())  # TLS takes the original over
        if self.expired:
            self._expire()
        return connection

    def _expire(self) -> None:
        self.expired = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._timer.cancel()
        super().close()
        for connection in self._sockets:
            connection.close()


@contextmanager
def _get(url: str, guard: Guard, login: Login | None, seconds: float, accept: str) -> Iterator[requests.Response]:
    adapter = GuardedAdapter(guard, seconds)
    with requests.Session() as session:
        session.trust_env = False  # a proxy would go round the guard, and .netrc would give away passwords
        session.max_redirects = limits.MAX_REDIRECTS
        session.mount("http://", adapter)
        session.mount("https://", adapter)
        headers = {"User-Agent": _USER_AGENT, "Accept": accept}
        if login and url.startswith(f"{login.origin}/"):  # requests drops it on a redirect to another host
            headers["Authorization"] = login.authorization
        try:
            try:
                response = session.get(url, headers=headers, stream=True, hooks={"response": _skip_redirect_body})
            except RollerError as error:
                raise responses.load_failure(url, error) from error
            with response:
                if not adapter.expired:
                    responses.check_status(url, response.status_code)
                yield response
        except (requests.RequestException, HTTPError, ValueError) as error:
            raise responses.too_slow(url) if adapter.expired else _explain(url, error) from error
        if adapter.expired:  # without a declared length, a cut looks like the end
            raise responses.too_slow(url)


def _skip_redirect_body(response: requests.Response, **_: Any) -> None:
    if response.is_redirect:  # requests would read all of it, however long
        response.close()


def read_body(response: requests.Response, limit: int) -> bytes:
    """All of the body, or a little more than `limit`."""
    body = bytearray()
    for piece in response.iter_content(1 << 16):
        body += piece
        if len(body) > limit:
            break
    return bytes(body)


def _explain(url: str, error: Exception) -> RollerError:
    match error:
        case requests.TooManyRedirects():
            return responses.too_many_redirects(url)
        case requests.exceptions.InvalidSchema():
            cause = "it redirects to an address that is not http or https"
        case requests.exceptions.SSLError():
            cause = "the secure connection failed, or the site's certificate is not valid"
        case ValueError():
            cause = "it is, or redirects to, a malformed address"
        case _:
            cause = "the connection broke off before the whole page had arrived"
    return responses.load_failure(url, cause)
