"""Finds the command that was asked for, and imports only that one.

A command's module has `configure(parser)` and `run(arguments)`, which returns the exit status.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from importlib import import_module
from pkgutil import resolve_name
from typing import NamedTuple

from learner.errors import RollerError
from learner.utilities.full_disk import is_full_disk


class Command(NamedTuple):
    """A subcommand of `roller`: the module that holds it, and its line in the help."""

    module: str
    summary: str
    ahead: str = ""
    """A class whose making starts a process, which then loads while the command does. It is `arguments.ahead`."""


COMMANDS = {
    "learn": Command("learner.commands.learn", "learn a rule from examples"),
    "propose": Command("learner.commands.propose", "make a rule from pages or one address, with no label"),
    "adapt": Command("learner.commands.adapt", "make a rule for a new site from the examples of other sites"),
    "extract": Command("learner.commands.extract", "extract records from pages with a rule"),
    "crawl": Command(
        "learner.commands.crawl",
        "follow a rule's links through a site and extract its records",
        "learner.feeds.spider_process:SpiderProcess",
    ),
    "check": Command("learner.commands.check", "tell whether pages still fit a rule; exit 3 if not"),
    "repair": Command("learner.commands.repair", "relearn a rule from known values on changed pages"),
    "explain": Command("learner.commands.explain", "print a rule in words"),
    "evaluate": Command("learner.commands.evaluate", "cross-validate a learner on examples"),
    "compare": Command("learner.commands.compare", "compare learners and their variants on examples"),
}


def run(commands: Mapping[str, Command], words: Sequence[str]) -> int:
    ahead = commands[words[0]].ahead if words and words[0] in commands else ""
    with closing(resolve_name(ahead)()) if ahead else nullcontext() as started:
        return _run(commands, words, argparse.Namespace(ahead=started))


def _run(commands: Mapping[str, Command], words: Sequence[str], known: argparse.Namespace) -> int:
    _accept_any_character()
    parser = argparse.ArgumentParser(prog="roller", description="Learn extraction rules from examples, and run them.")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in commands.items():
        own = choices.add_parser(name, help=command.summary, description=command.summary.capitalize() + ".")
        if words and words[0] == name:
            import_module(command.module).configure(own)
    arguments = parser.parse_args(words, known)
    gc.set_threshold(20_000)  # a page makes thousands of short-lived objects, and next to no cycles
    try:
        status: int = import_module(commands[arguments.command].module).run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, `head` say, has had enough
        return _fail()
    except RollerError as error:
        if picture := getattr(error, "picture", None):
            from learner.commands.pictures import show_picture

            show_picture(picture)
        return _fail(f"{error} (the disk is full)" if is_full_disk(error) else str(error))
    except Exception as error:
        if not is_full_disk(error):
            raise
        return _fail("the disk is full; make room and try again")
    except KeyboardInterrupt:
        return 130
    return status


def _accept_any_character() -> None:
    """Makes files and pipes get UTF-8, whatever the system's default, and a terminal escape what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _fail(cause: str = "") -> int:
    if cause:
        from learner.commands.output import printable

        print("roller:", "\n".join(map(printable, cause.split("\n"))), file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 1
