"""Who Roller is to a site: its user agent, its language, and the user's own headers."""

import re
from collections.abc import Mapping

from msgspec import Struct

from learner.errors import RollerError
from learner.utilities.guard import endpoint

ROBOT = "Roller"
"""The name by which a robots.txt can address it."""
USER_AGENT = f"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; {ROBOT}) Chrome/140.0.0.0 Safari/537.36"
"""It names Chrome too, as search engines do, or sites would send a notice about old browsers in place of the page."""
DEFAULT_LANGUAGE = "en-US"

_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z\d]{2,8}){0,3}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[^\0-\x08\n-\x1f\x7f\ud800-\udfff]*")
# Headers copied from a browser hold these too, and they would cut a page short or ask for a form that cannot be read.
_OF_ONE_REQUEST = re.compile(r"host|connection|accept-encoding|content-.*|transfer-encoding|range|if-.*|te")


class Visitor(Struct, frozen=True):
    """The identity with which all of a site's pages are fetched, for labelling as for crawling."""

    home: str = ""
    """A URL. `headers` go to its scheme, host and port, and to their upgrade to HTTPS."""
    headers: dict[str, str] = {}
    """Cookie, Authorization and the like, by their names in lower case. They are secrets."""
    language: str = ""
    saved: str = ""
    """A session to go on with, from `Loader.saved_session`. It is a secret."""

    @classmethod
    def of(
        cls, home: str = "", headers: Mapping[str, str] | None = None, language: str = "", saved: str = ""
    ) -> "Visitor":
        """Checks and tidies what a user gave."""
        given = {name.lower(): value.strip(" \t") for name, value in (headers or {}).items()}
        for number, (name, value) in enumerate(given.items(), 1):
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
                raise RollerError(f"Header number {number} holds a character that HTTP does not allow there.")
        kept = {name: value for name, value in given.items() if not _OF_ONE_REQUEST.fullmatch(name)}
        return cls(home, kept, language_tag(language), saved)

    def is_home(self, url: str) -> bool:
        try:
            home, there = endpoint(self.home), endpoint(url)
        except RollerError:
            return False
        secure = url.startswith("https:")
        same = there == home and secure == self.home.startswith("https:")
        return same or (secure and home[1] == 80 and there == (home[0], 443))

    @property
    def languages(self) -> list[str]:
        """The language, and the same without its region, as browsers ask for them."""
        tag = self.language or DEFAULT_LANGUAGE
        return list(dict.fromkeys((tag, tag.partition("-")[0])))

    def __repr__(self) -> str:
        return f"Visitor({len(self.headers)} headers, language={self.language!r})"


def language_tag(text: str) -> str:
    """A language as HTTP writes it, such as "pt-BR"; or nothing, for the default."""
    if (text := text.strip()) and not _LANGUAGE.fullmatch(text):
        raise RollerError(f"“{text[:40]}” is not a language code, such as de or pt-BR.")
    return text.replace("_", "-")
