"""Finds Chromium on this machine, and says how to install it."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from learner.errors import RollerError

if TYPE_CHECKING:
    pass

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
INSTALL = (sys.executable, "-m", "playwright", "install", "chromium")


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


def _how_to_install(verb: str) -> str:
    has_apt = shutil.which("apt-get") is not None
    return f"{verb} it with: {'sudo apt-get install chromium' if has_apt else shlex.join(INSTALL)}"


def _candidates() -> Iterator[str]:
    yield from _COMMANDS
    yield from map(os.path.expandvars, _PLACES)
    for store in filter(None, (os.environ.get("PLAYWRIGHT_BROWSERS_PATH"), *_STORES)):
        for pattern in _IN_STORE:
            yield from map(str, sorted(Path(store).expanduser().glob(f"chromium-*/{pattern}"), reverse=True))


class BrowserUnavailable(RollerError):
    """Chromium is missing or does not start."""
