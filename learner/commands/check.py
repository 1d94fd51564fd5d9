"""`roller check`: tells whether a rule still works on a batch of pages."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from learner.commands.output import BROKEN, printable
from learner.commands.web_arguments import add_web_arguments, web_access
from learner.feeds.checking import Checker
from learner.rules.batch import extract_all
from learner.rules.rule_file import load_rule
from learner.utilities.tables.url_lists import with_lists_opened


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument(
        "inputs", metavar="INPUT", nargs="+", help="a page, a folder, an archive, a URL or a list of URLs"
    )
    parser.add_argument("--json", action="store_true", help="print the alarms as JSON")
    add_web_arguments(parser)


def run(arguments: Namespace) -> int:
    rules = load_rule(arguments.rule)
    checker, unread = Checker(rules), False
    for extraction in extract_all(rules, with_lists_opened(arguments.inputs), check_next=True, **web_access(arguments)):
        checker.add(msgspec.structs.replace(extraction, page=printable(extraction.page)))
        if extraction.error:
            unread = True
            print(f"error: {printable(extraction.error)}", file=sys.stderr)
    verdict = checker.verdict()
    if arguments.json:
        print(msgspec.json.encode(verdict).decode())
    else:
        for alarm in verdict.alarms:
            print(printable(alarm.message), *(f"  see {page}" for page in alarm.pages), sep="\n")
        if not verdict.broken:
            print(f"The rule finds what it normally does. Pages checked: {verdict.pages}.")
    # A file that cannot be read is a failure, and says nothing about the rule.
    return BROKEN if any(alarm.kind != "unread" for alarm in verdict.alarms) else int(unread)
