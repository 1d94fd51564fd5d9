"""What the commands that learn have in common."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from learner.dataset.annotation import Dataset
from learner.dataset.loading import load_examples
from learner.learners.factory import DEFAULT, LEARNERS, OWN
from learner.learners.protocol import Monitor, Options


class Terminal(Monitor):
    """Warnings on standard error, and a progress line if someone is watching."""

    def progress(self, fraction: float, message: str) -> None:
        if sys.stderr.isatty():
            print(f"\x1b[K{fraction:4.0%} {message[:70]}\r", end="", file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.clear()
        print(f"warning: {message}", file=sys.stderr)

    def clear(self) -> None:
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr, flush=True)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("examples", metavar="EXAMPLES", type=Path, help="JSON Lines: a page and its records a line")
    parser.add_argument("--ontology", metavar="FILE", type=Path, help="an OWL file that gives slots IRIs and datatypes")
    learners = f"{', '.join(OWN)}, or one that an installed package adds"
    parser.add_argument("--learner", metavar="NAME", choices=LEARNERS, default=DEFAULT, help=learners)
    parser.add_argument("--base-learner", metavar="NAME", help="for roller-paper")
    parser.add_argument("--scorer", metavar="NAME", help="for roller-paper")
    parser.add_argument("--locale", metavar="NAME", help="how the site writes numbers and dates, such as en_GB")


def dataset_from(arguments: Namespace, terminal: Terminal) -> Dataset:
    return load_examples(arguments.examples, arguments.ontology, warn=terminal.warn)


def options_from(arguments: Namespace) -> Options:
    return Options(arguments.base_learner, arguments.scorer, arguments.locale)
