"""Pages saved among other files, in a folder or a zip: which files are pages, and which belong to one."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Container
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from learner.utilities.files import FORMATS
from learner.utilities.html_file import COMPANION
from learner.utilities.snapshot import Snapshot

if TYPE_CHECKING:
    from learner.utilities.resources import Fetched

_HTML = (".html", ".htm", ".xhtml", ".shtml")
# Whoever puts a PDF among pages takes it for one, and should be told.
_MEANT_AS_PAGES = (*_HTML, ".pdf", ".webarchive", *(suffix for each in FORMATS for suffix in each.suffixes))
_ASSETS = re.compile(r"\.(?:css|m?js|jsonl?|map|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|[ot]tf|eot|download)$")
_STARTS_AS_HTML = re.compile(rb"\W*<(?:.*<)?(?:!doctype html|html|head|body)\b", re.IGNORECASE | re.DOTALL)
_COMPANION = re.compile(f"(.+)({COMPANION})")


def comparable(name: str) -> str:
    """Windows and macOS ignore case in file names, and macOS spells accents apart from their letters."""
    return unicodedata.normalize("NFC", name).lower()


def natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def is_clutter(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


def belongs_to_a_page(folder: str, files: Container[str]) -> bool:
    """Whether the folder holds a saved page's parts; its HTML files are then frames. `files` are `comparable`."""
    companion = _COMPANION.fullmatch(comparable(folder))
    return companion is not None and any(companion[1] + suffix in files for suffix in _HTML)


def is_page(name: str, head: Callable[[], bytes]) -> bool:
    """Mirrors keep names like "item.php?id=3", so where the name does not tell, the first bytes do."""
    name = name.lower()
    return name.endswith(_MEANT_AS_PAGES) or (not _ASSETS.search(name) and bool(_STARTS_AS_HTML.match(head())))


class Beside(NamedTuple):
    """The files around a page. Both `page` and the paths given to `read` count from the same root."""

    page: str
    read: Callable[[str], bytes | None]

    def fetch(self, address: str) -> "Fetched | None":
        import mimetypes

        from learner.utilities.markup import COPY, NO_ADDRESS
        from learner.utilities.resources import Fetched

        for file in self._copies(address.removeprefix(COPY)) if address.startswith(COPY) else [_file(address)]:
            # A page must not draw the user's other documents into a project. Browsers do save images without a suffix.
            in_companion = any(_COMPANION.fullmatch(comparable(folder)) for folder in file.split("/")[:-1])
            usable = (_ASSETS.search(file.lower()) or in_companion) and not file.endswith((".json", ".jsonl"))
            if usable and address.startswith((COPY, NO_ADDRESS)) and (body := self.read(file)) is not None:
                return Fetched(mimetypes.guess_type(file)[0] or "", body)
        return None

    def _copies(self, link: str) -> list[str]:
        """As written, or in the folder that has the page's name: both get renamed, and old zips garble names."""
        page, (folder, _, rest) = PurePosixPath(self.page), unquote(link.partition("#")[0]).partition("/")
        companion = _COMPANION.fullmatch(folder.lower())
        folders = (folder, page.stem + folder[-len(companion[2]) :]) if companion else ()
        return [posixpath.normpath(page.parent / one / rest) for one in folders]

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        from learner.utilities.markup import NO_ADDRESS
        from learner.utilities.resources import with_resources

        return with_resources(snapshot, self.fetch, location=NO_ADDRESS + quote(self.page, errors="replace"))


def _file(address: str) -> str:
    return posixpath.normpath(unquote(address.split("/", 3)[-1].partition("?")[0]))
