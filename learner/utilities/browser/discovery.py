"""Finds Chromium on this machine, and says how to install it."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from learner.errors import RollerError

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
_SHELLS = ("*/chrome-headless-shell", "*/chrome-headless-shell.exe")
"""Chromium without its windows, which starts in less than half the time."""
_WHOLE_BROWSERS = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")
INSTALL = (sys.executable, "-m", "playwright", "install", "chromium", "--only-shell")


def find_chromium() -> str | None:
    """ROLLER_CHROMIUM alone decides if it is set; otherwise Playwright's headless shell, then any whole browser."""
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
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return f"{verb} it with: {'sudo apt-get install chromium' if has_apt else join(INSTALL)}"


def _candidates() -> Iterator[str]:
    yield from _in_playwrights_store("chromium_headless_shell", _SHELLS)
    yield from _COMMANDS
    yield from map(os.path.expandvars, _PLACES)
    yield from _in_playwrights_store("chromium", _WHOLE_BROWSERS)


def _in_playwrights_store(name: str, patterns: tuple[str, ...]) -> Iterator[str]:
    for store in filter(None, (os.environ.get("PLAYWRIGHT_BROWSERS_PATH"), *_STORES)):
        for pattern in patterns:
            yield from map(str, sorted(Path(store).expanduser().glob(f"{name}-*/{pattern}"), reverse=True))


class BrowserUnavailable(RollerError):
    """Chromium is missing or does not start."""
