"""The style sheets, images and frames that are saved beside a page, in a folder or a zip."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Container
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from learner.utilities.html.save_marks import COMPANION
from learner.utilities.html.snapshot import Snapshot

if TYPE_CHECKING:
    from learner.utilities.html.resources import Fetched

HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
# Whoever puts a PDF among pages takes it for one, and should be told.
ASSET_NAME = re.compile(r"\.(?:css|m?js|jsonl?|map|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|[ot]tf|eot|download)$")
_COMPANION = re.compile(f"(.+)({COMPANION})")


def comparable(name: str) -> str:
    """A file name as Windows and macOS compare it: without case, and with accents spelt one way."""
    return unicodedata.normalize("NFC", name).lower()


def belongs_to_a_page(folder: str, files: Container[str]) -> bool:
    """Whether the folder holds a saved page's parts; its HTML files are then frames. `files` are `comparable`."""
    companion = _COMPANION.fullmatch(comparable(folder))
    return companion is not None and any(companion[1] + suffix in files for suffix in HTML_SUFFIXES)


class Companions(NamedTuple):
    """The files saved beside a page. `page` and the paths given to `read` count from the same root."""

    page: str
    read: Callable[[str], bytes | None]

    def fetch(self, address: str) -> "Fetched | None":
        import mimetypes

        from learner.utilities.html.markup import COPY, NO_ADDRESS
        from learner.utilities.html.resources import Fetched

        for file in self._copies(address.removeprefix(COPY)) if address.startswith(COPY) else [_file(address)]:
            # A page must not draw the user's other documents into a project. Browsers do save images without a suffix.
            in_companion = any(_COMPANION.fullmatch(comparable(folder)) for folder in file.split("/")[:-1])
            usable = (ASSET_NAME.search(file.lower()) or in_companion) and not file.endswith((".json", ".jsonl"))
            if usable and address.startswith((COPY, NO_ADDRESS)) and (body := self.read(file)) is not None:
                return Fetched(mimetypes.guess_type(file)[0] or "", body)
        return None

    def _copies(self, link: str) -> list[str]:
        """The paths that a link may mean: as written, or in the folder named after the page, as both get renamed."""
        page, (folder, _, rest) = PurePosixPath(self.page), unquote(link.partition("#")[0]).partition("/")
        companion = _COMPANION.fullmatch(folder.lower())
        folders = (folder, page.stem + folder[-len(companion[2]) :]) if companion else ()
        return [posixpath.normpath(page.parent / one / rest) for one in folders]

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        from learner.utilities.html.markup import NO_ADDRESS
        from learner.utilities.html.resources import with_resources

        return with_resources(snapshot, self.fetch, location=NO_ADDRESS + quote(self.page, errors="replace"))


def _file(address: str) -> str:
    return posixpath.normpath(unquote(address.split("/", 3)[-1].partition("?")[0]))
