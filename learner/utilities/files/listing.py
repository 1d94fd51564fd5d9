"""Which files of a folder or a zip hold pages, and the order in which they are read."""

import re
from collections.abc import Callable

from learner.utilities.files.companions import ASSET_NAME, HTML_SUFFIXES
from learner.utilities.files.formats import FORMATS

_MEANT_AS_PAGES = (*HTML_SUFFIXES, ".pdf", ".webarchive", *(suffix for each in FORMATS for suffix in each.suffixes))
_STARTS_AS_HTML = re.compile(rb"\W*<(?:.*<)?(?:!doctype html|html|head|body)\b", re.IGNORECASE | re.DOTALL)


def natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def is_clutter(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


def is_page(name: str, head: Callable[[], bytes]) -> bool:
    """Whether a file holds pages, by its name or else its first bytes: mirrors keep names like "item.php?id=3"."""
    name = name.lower()
    return name.endswith(_MEANT_AS_PAGES) or (not ASSET_NAME.search(name) and bool(_STARTS_AS_HTML.match(head())))
