"""A command's progress line and warnings."""

import sys

from learner.commands.output import printable
from learner.progress import Monitor


class Terminal(Monitor):
    """A monitor that prints warnings on standard error, and a progress line if that is a terminal."""

    def progress(self, fraction: float, message: str) -> None:
        if sys.stderr.isatty():
            print(f"\x1b[K{fraction:4.0%} {printable(message[:70])}\r", end="", file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.clear()
        print(f"warning: {printable(message)}", file=sys.stderr)

    def clear(self) -> None:
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr, flush=True)
