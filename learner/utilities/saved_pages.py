"""Pages saved among other files, in a folder or a zip: which files are pages, and which belong to one."""

import mimetypes
import re
import unicodedata
from collections.abc import Callable, Container
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from learner.utilities.files import FORMATS
from learner.utilities.snapshot import Snapshot

_HTML = (".html", ".htm", ".xhtml", ".shtml")
# Whoever puts a PDF among pages takes it for one, and should be told.
_MEANT_AS_PAGES = (*_HTML, ".pdf", ".webarchive", *(suffix for each in FORMATS for suffix in each.suffixes))
_ASSETS = re.compile(r"\.(?:css|m?js|jsonl?|map|png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|[ot]tf|eot|download)$")
_STARTS_AS_HTML = re.compile(rb"\W*<(?:.*<)?(?:!doctype html|html|head|body)\b", re.IGNORECASE | re.DOTALL)
# Browsers name the folder of a "Web page, complete" in the user's language.
_COMPANION = re.compile(
    r"(.+)[_.-](?:files?|dateien|fichiers|archivos|arquivos|ficheiros|bestanden|pliki|soubory|filer|tiedostot|dosyalar)"
)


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


def with_files_beside(snapshot: Snapshot, path: str, read: Callable[[str], bytes | None]) -> Snapshot:
    """Add the resources of the page at `path`. Both it and the paths given to `read` count from the same root."""
    from learner.utilities.markup import NO_ADDRESS
    from learner.utilities.resources import Fetched, with_resources

    def fetch(address: str) -> Fetched | None:
        if not address.startswith(NO_ADDRESS):
            return None
        file = unquote(address.removeprefix(NO_ADDRESS).partition("?")[0])
        # A page must not draw the user's other documents into a project. Browsers do save images without a suffix.
        in_companion = _COMPANION.fullmatch(comparable(PurePosixPath(file).parent.name))
        if not (_ASSETS.search(file.lower()) or in_companion) or file.endswith((".json", ".jsonl")):
            return None
        body = read(file)
        return None if body is None else Fetched(mimetypes.guess_type(file)[0] or "", body)

    return with_resources(snapshot, fetch, location=NO_ADDRESS + quote(path, errors="replace"))
