"""Web addresses as people type and paste them."""

import re
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit, urlunsplit

from learner.errors import RollerError

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_HOST_AND_PORT = re.compile(r"[^/?#:]+:\d+(?:[/?#]|$)")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+")
_LOCAL_HOST = re.compile(r"[^.]+|[\d.]+|.*:.*|.*\.(?:localhost|local)")
_LOOKS_LIKE_ADDRESS = re.compile(
    r"[a-z][a-z0-9+.-]*://|(?:file|javascript|data|mailto):\S|https?:"
    r"|(?:(?:[\w-]+\.)+[^\W\d_][\w-]+|localhost|\d+(?:\.\d+){3}|\[[0-9a-f:]+\]|[^\W\d][\w-]*(?=:\d))"
    r"(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(
    r"[\w.-]+\.(?:[sx]?html?|mht(?:ml)?|har|warc|zip|gz|php|aspx?|jsp|csv|txt|xlsx)(?:[/?]|$)", re.IGNORECASE
)
_BETWEEN_ADDRESSES = re.compile(r"\s+|(?<=[\"'])[,;]|[,;](?=\")")
_COMMENT = re.compile(r"^\s*(?:#(?![,;\t])|//\s).*")
_LOGIN = re.compile(r"^(\w+://)(?:[^/?#]*@|[^/?#:\[]*:(?!\d*(?:[/?#]|$)).*@)")
_ORIGIN = re.compile(r"[^/?#]*//[^/?#]*")
_BRACKETS = {"<": ">", "(": ")", '"': '"', "'": "'", "“": "”"}


def normalise_url(text: str) -> str:
    """The http or https address that `text` means. Without a scheme it is https, or http for a local server."""
    typed = _unwrap(text.translate(_INVISIBLE).strip())
    shown = re.sub(r"^(\w+://)?.*@", r"\1", typed)  # in a malformed address, a login may end at any at sign
    has_scheme = bool(_SCHEME.match(typed)) and not _HOST_AND_PORT.match(typed)
    try:
        parts = urlsplit(typed if has_scheme else "//" + typed.removeprefix("//"))
        host, port = parts.hostname or "", parts.port
    except ValueError as error:
        raise RollerError(f"{shown} is not a web address: its host or port is malformed.") from error
    if has_scheme and parts.scheme not in ("http", "https"):
        raise RollerError(f"{shown} is not a web address: only http and https can be loaded.")
    if not _HOST.fullmatch(host):
        raise RollerError(f"{shown or typed[-1:] or 'An empty line'} is not a web address: it names no host.")
    local = port != 443 and (port is not None or _LOCAL_HOST.fullmatch(host))
    user, at, place = parts.netloc.rpartition("@")
    scheme = parts.scheme or ("http" if local else "https")
    # The fragment stays: pages that scripts build use it to tell one view from another.
    return urlunsplit((scheme, user + at + place.lower(), parts.path or "/", parts.query, parts.fragment))


class Login(NamedTuple):
    """The user:password@ of an address. It is taken out, as a page's address ends up in its links and exports."""

    origin: str
    """Where alone it may go."""
    user: str
    password: str

    @property
    def authorization(self) -> str:
        return f"Basic {b64encode(f'{self.user}:{self.password}'.encode()).decode()}"


def login_in(url: str) -> Login | None:
    parts = urlsplit(url)
    if not parts.username:
        return None
    return Login(origin_as_written(without_login(url)), unquote(parts.username), unquote(parts.password or ""))


def origin_as_written(url: str) -> str:
    """An address up to the end of its host and port: "https://shop.example:8443". One without a host stays whole."""
    return found[0] if (found := _ORIGIN.match(url)) else url


def without_login(url: str) -> str:
    """The address without its `user:password@`, also where a "/", "?" or "#" in the password is not escaped."""
    return _LOGIN.sub(r"\1", url)


def absolute_url(base: str | None, link: str) -> str:
    """The link resolved against `base`. A malformed one, such as "http://[example", comes back as it is."""
    try:
        return urljoin(base or "", link.strip())
    except ValueError:
        return link


def urls_in(text: str) -> list[str]:
    """The addresses anywhere in a text but its comments, in order and once each.

    An address that is malformed comes back as typed, so that loading it says what is wrong and the rest go on.
    """
    return list(dict.fromkeys(completed(word) for line in uncommented(text) for word in _addresses_on(line)))


def uncommented(text: str) -> list[str]:
    """The text's lines. "#," begins a header whose first column numbers the rows."""
    return [_COMMENT.sub("", line) for line in text.translate(_INVISIBLE).splitlines()]


def completed(text: str) -> str:
    """Like `normalise_url`, but what is malformed comes back as it is."""
    try:
        return normalise_url(text)
    except RollerError:
        return text


def looks_like_address(text: str) -> bool:
    return bool(_LOOKS_LIKE_ADDRESS.match(text)) and not _FILE_NAME.match(text)


def _addresses_on(line: str) -> list[str]:
    # Commas are legal in an address, so they separate only where another address starts.
    line = re.sub(r"[,;](?=https?://)", " ", line, flags=re.IGNORECASE)
    words = [_unwrap(word.strip(",;")) for word in _BETWEEN_ADDRESSES.split(line)]
    addresses = list(filter(looks_like_address, words))
    return [address for address in addresses if "://" in address] or addresses


def _unwrap(word: str) -> str:
    return word[1:-1].strip() if len(word) > 1 and _BRACKETS.get(word[0]) == word[-1] else word


def is_route(address: str) -> bool:
    """Whether the fragment names a view that scripts build."""
    return address.partition("#")[2].startswith(("/", "!"))
