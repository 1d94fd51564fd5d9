"""A session's cookies: those that sites set, which libcurl keeps, and those that the user gave."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import pycurl

from learner.utilities.guard import endpoint
from learner.utilities.web.visitor import Visitor

_HTTP_ONLY = "#HttpOnly_"


class Cookie(NamedTuple):
    """A cookie. Bytes that are not UTF-8 stand in its texts as Python's surrogate escapes."""

    domain: str
    """It starts with a dot if the cookie goes to the hosts below it too."""
    path: str
    name: str
    value: str
    secure: bool = False
    http_only: bool = False
    expires: int = 0
    """In seconds since 1970. A session's cookie has 0."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.domain, self.path, self.name


class SavedSession(NamedTuple):
    """What keeps a visitor signed in."""

    cookies: list[Cookie]
    storage: list[Any]
    """Each origin's local storage, as Playwright gives it."""

    @classmethod
    def read(cls, text: str) -> "SavedSession":
        cookies, storage = json.loads(text) if text else ([], [])
        return cls([Cookie(*one) for one in cookies], storage)

    def written(self) -> str:
        return json.dumps(self)


class CookieJar:
    """The cookies that all of a session's connections share. Any thread may use it."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self.share = pycurl.CurlShare()
        self.share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        pairs = (pair.strip().partition("=") for pair in visitor.headers.get("cookie", "").split(";"))
        self._given = {name: value for name, _, value in pairs if name}
        """The user's. They are kept apart, as libcurl would send them to any port of their host."""
        if visitor.saved:
            self.update(SavedSession.read(visitor.saved).cookies)

    def given_for(self, url: str) -> str:
        """The user's cookies for a URL, as a header's value."""
        return "; ".join(map("=".join, self._given.items())) if self._given and self._visitor.is_home(url) else ""

    def renew(self, name: str) -> None:
        """Forgets the user's cookie of this name, once their site has set one."""
        self._given = {other: value for other, value in self._given.items() if other != name}

    def cookies(self, *, given: bool = True) -> list[Cookie]:
        """With `given`, the user's own too."""
        host = endpoint(self._visitor.home)[0] if self._given else ""
        found = [Cookie(host, "/", *pair, self._visitor.home.startswith("https:")) for pair in self._given.items()]
        found *= given
        for line in self._handle().getinfo_raw(pycurl.INFO_COOKIELIST):
            domain, _, path, secure, expires, name, value = line.decode(errors="surrogateescape").split("\t", 6)
            bare = domain.removeprefix(_HTTP_ONLY)
            found.append(Cookie(bare, path, name, value, secure == "TRUE", bare != domain, int(expires)))
        return found

    def update(self, cookies: Iterable[Cookie]) -> None:
        """Sets cookies that the browser got. One that has expired is removed."""
        handle = self._handle()
        for one in cookies:
            if self._given and f".{endpoint(self._visitor.home)[0]}".endswith("." + one.domain.lstrip(".")):
                self.renew(one.name)
            below, secure = (str(flag).upper() for flag in (one.domain.startswith("."), one.secure))
            fields = _HTTP_ONLY * one.http_only + one.domain, below, one.path, secure, str(one.expires)
            handle.setopt(pycurl.COOKIELIST, "\t".join((*fields, one.name, one.value)).encode(errors="surrogateescape"))

    def _handle(self) -> pycurl.Curl:
        handle = pycurl.Curl()
        handle.setopt(pycurl.SHARE, self.share)
        return handle
