"""Finds or installs Chromium, and lends the process one to lay out stored pages. Run it to see that one is there."""

import atexit
import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from learner.errors import RollerError
from learner.utilities.snapshot import Rendering, Resource

if TYPE_CHECKING:
    from learner.utilities.chromium import Chromium

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_PLACES = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_STORES = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright", "~/AppData/Local/ms-playwright")
_IN_STORE = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")
_INSTALL = (sys.executable, "-m", "playwright", "install", "chromium")
_sharing = threading.Lock()


def find_chromium() -> str | None:
    """ROLLER_CHROMIUM alone decides if it is set; otherwise PATH, the usual places, then Playwright's store."""
    if chosen := os.environ.get("ROLLER_CHROMIUM"):
        return shutil.which(chosen)
    return next(filter(None, map(shutil.which, _candidates())), None)


def missing_chromium() -> str:
    """What to tell the user when `find_chromium` finds none."""
    if chosen := os.environ.get("ROLLER_CHROMIUM"):
        return f"Chromium was not found: ROLLER_CHROMIUM is {chosen}, which is not a program. " + _how_to_install(
            "Correct it, or unset it and install"
        )
    return "Chromium was not found. " + _how_to_install("Install")


def measure(html: str, resources: Mapping[str, Resource] | None = None, *, url: str | None = None) -> Rendering:
    """Lay out stored HTML with no script and no network. `url` is the page's address, by which it finds `resources`."""
    from learner.utilities.layout import lay_out

    if (executable := find_chromium()) is None:
        raise RollerError(missing_chromium())
    with _sharing:
        chromium = _shared(executable, os.getpid())
    return lay_out(chromium, html, resources or {}, url)


def main() -> int:
    if find_chromium() is None and not os.environ.get("ROLLER_CHROMIUM"):
        print("Chromium was not found; installing Playwright's.", file=sys.stderr)
        subprocess.run(_INSTALL, check=False)
    if find_chromium() is None:
        print(missing_chromium(), file=sys.stderr)
        return 1
    return 0


def _how_to_install(verb: str) -> str:
    has_apt = shutil.which("apt-get") is not None
    return f"{verb} it with: {'sudo apt-get install chromium' if has_apt else shlex.join(_INSTALL)}"


def _candidates() -> Iterator[str]:
    yield from _COMMANDS
    yield from map(os.path.expandvars, _PLACES)
    for store in filter(None, (os.environ.get("PLAYWRIGHT_BROWSERS_PATH"), *_STORES)):
        for pattern in _IN_STORE:
            yield from map(str, sorted(Path(store).expanduser().glob(f"chromium-*/{pattern}"), reverse=True))


@cache
def _shared(executable: str, process: int) -> "Chromium":
    """One for each process: a forked child has no copy of the browser's thread."""
    from learner.utilities.chromium import Chromium

    chromium = Chromium(executable)
    atexit.register(lambda: chromium.close() if os.getpid() == process else None)
    return chromium


if __name__ == "__main__":
    sys.exit(main())
