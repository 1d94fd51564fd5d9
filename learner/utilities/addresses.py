"""Web addresses as people type and paste them."""

import csv
import re
from contextlib import suppress
from itertools import takewhile
from urllib.parse import urlsplit, urlunsplit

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
_BETWEEN_ADDRESSES = re.compile(r"\s+|(?<=[\"'])[,;]|[,;](?=\")")
_BRACKETS = {"<": ">", "(": ")", '"': '"', "'": "'", "“": "”"}


def normalise_url(text: str) -> str:
    """The http or https address that `text` means. Without a scheme it is https, or http for a local server."""
    typed = _unwrap(text.translate(_INVISIBLE).strip())
    has_scheme = bool(_SCHEME.match(typed)) and not _HOST_AND_PORT.match(typed)
    try:
        parts = urlsplit(typed if has_scheme else "//" + typed.removeprefix("//"))
        host, port = parts.hostname or "", parts.port
    except ValueError as error:
        raise RollerError(f"{typed} is not a web address: its host or port is malformed.") from error
    if has_scheme and parts.scheme not in ("http", "https"):
        raise RollerError(f"{typed} is not a web address: only http and https can be loaded.")
    if not _HOST.fullmatch(host):
        raise RollerError(f"{typed or 'An empty line'} is not a web address: it names no host.")
    local = port != 443 and (port is not None or _LOCAL_HOST.fullmatch(host))
    user, at, place = parts.netloc.rpartition("@")
    scheme = parts.scheme or ("http" if local else "https")
    # The fragment stays: pages that scripts build use it to tell one view from another.
    return urlunsplit((scheme, user + at + place.lower(), parts.path or "/", parts.query, parts.fragment))


def urls_in(text: str) -> list[str]:
    """The addresses in a pasted list, in order and once each; headers, comments and other columns are left out.

    An address that is malformed comes back as typed, so that loading it says what is wrong and the rest go on.
    """
    found: dict[str, None] = {}
    lines = [line for line in text.translate(_INVISIBLE).splitlines() if not line.lstrip().startswith("#")]
    for line in _with_columns_apart(lines):
        for word in _addresses_on(line):
            try:
                found[normalise_url(word)] = None
            except RollerError:
                found[word] = None
    return list(found)


def _with_columns_apart(lines: list[str]) -> list[str]:
    """A header such as "url,name" shows that commas or semicolons part columns and are not inside the addresses."""
    rows = [line for line in lines if line.strip()]
    header = list(takewhile(lambda line: not _addresses_on(line), rows))[-1:]
    for separator in ";,":
        if header and separator in header[0] and all(separator in row for row in rows[rows.index(header[0]) :]):
            with suppress(csv.Error):
                return [" ".join(next(csv.reader([row], delimiter=separator))) for row in rows]
    return rows


def _addresses_on(line: str) -> list[str]:
    # Commas are legal in an address, so they separate only where another address starts.
    line = re.sub(r"[,;](?=https?://)", " ", line, flags=re.IGNORECASE)
    words = [_unwrap(word.strip(",;")) for word in _BETWEEN_ADDRESSES.split(line)]
    addresses = [word for word in words if _LOOKS_LIKE_ADDRESS.match(word)]
    return [address for address in addresses if "://" in address] or addresses


def _unwrap(word: str) -> str:
    return word[1:-1].strip() if len(word) > 1 and _BRACKETS.get(word[0]) == word[-1] else word
