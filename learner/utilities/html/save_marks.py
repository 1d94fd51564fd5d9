"""The marks that a browser leaves in a page that it saves: a note of its address, and links to a companion folder."""

import re
from urllib.parse import quote

from learner.utilities.byte_search import offsets

COMPANION = (
    r"[_.-](?:files?|dateien|fichiers|archivos|arquivos|ficheiros|bestanden|pliki|soubory|filer|tiedostot|dosyalar)"
)
"""What browsers add to a page's name, in the user's language, to name the folder of a "Web page, complete"."""
_FOLDER_END = re.compile(f"{COMPANION}/".encode(), re.IGNORECASE)
_SAVED_FROM = re.compile(
    r"<!--\s*(?:saved from url=\(\d+\)|(?:Page saved with|Archive processed by) SingleFile\s+url:\s*)"
    r"(https?://\S+?)(?:\s|-->)"
)


def noted_address(html: str) -> str | None:
    return note[1] if (note := _SAVED_FROM.search(html, 0, 4096)) else None


def names_its_folder(html: bytes, name: str) -> bool:
    """Whether the page links to a companion folder of its own name, which is the only mark that Firefox leaves."""
    stem = name.replace("\\", "/").rpartition("/")[2].rpartition(".")[0]
    for spelling in {stem, quote(stem, errors="replace"), quote(stem, "&',()!", errors="replace")}:
        start = b'="' + spelling.replace("&", "&amp;").encode(errors="replace")
        if any(_FOLDER_END.match(html, at + len(start)) for at in offsets(html[: 1 << 16], start)):
            return True
    return False
