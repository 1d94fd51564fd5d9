"""Checks that Chromium is there, and installs Playwright's if it is not."""

import os
import subprocess
import sys

from learner.utilities.browser.discovery import INSTALL, find_chromium, missing_chromium


def main() -> int:
    if find_chromium() is None and not os.environ.get("ROLLER_CHROMIUM"):
        print("Chromium was not found; installing Playwright's.", file=sys.stderr)
        subprocess.run(INSTALL, check=False)
    if find_chromium() is None:
        print(missing_chromium(), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
