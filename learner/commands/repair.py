"""roller repair"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from itertools import islice
from pathlib import Path

import msgspec

from learner.commands.learning_arguments import Terminal
from learner.commands.output import printable, refuse_to_overwrite
from learner.dataset.examples_file import read_lines
from learner.dataset.page import Page
from learner.dataset.sources import Sources, is_url
from learner.errors import RollerError
from learner.feeds.differences import Change
from learner.feeds.repairing import Known, repair
from learner.rules.rule_file import load_rule, save_rule

MAX_PAGES = 200
_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument("examples", metavar="EXAMPLES", type=Path, help="the examples, or the output of a good run")
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="the pages as they are now")
    parser.add_argument("-o", "--output", metavar="NEW_RULE", type=Path, required=True)
    parser.add_argument("--json", action="store_true", help="print every changed record, as JSON Lines")


def run(arguments: Namespace) -> int:
    rules, output, terminal = load_rule(arguments.rule), arguments.output, Terminal()
    if output.exists() and output.samefile(arguments.rule):
        raise RollerError(f"{output}: the old rule is never overwritten; give the new one another name")
    refuse_to_overwrite(output, (arguments.examples, *arguments.inputs))
    known = [
        Known(line.page, line.url or (line.page if is_url(line.page) else None), annotation)
        for line, annotation in read_lines(arguments.examples)
        if annotation
    ]
    result = repair(
        rules, known, _pages(arguments.inputs, known, rules.rendered or rules.needs_browser, terminal), terminal
    )
    terminal.clear()
    save_rule(result.rules, output)
    if arguments.json:
        for change in result.changes:
            print(msgspec.json.encode(msgspec.structs.replace(change, page=printable(change.page))).decode())
        return 0
    kinds = Counter(map(_kind, result.changes))
    print(f"Relearnt from {len(result.examples.labelled)} of {len(result.examples.examples)} pages.")
    print(
        f"Against the old rule: {kinds['added']} records added, {kinds['changed']} changed, {kinds['removed']} removed."
    )
    for change in result.changes[:_SHOWN]:
        print(printable(f"{_kind(change)} on {change.page}"))
        before, after = change.before or {}, change.after or {}
        for slot in before | after:
            if before.get(slot) != after.get(slot):
                print(printable(f"  {slot}: {before.get(slot, '-')} -> {after.get(slot, '-')}"[:200]))
    return 0


def _kind(change: Change) -> str:
    return "added" if change.before is None else "removed" if change.after is None else "changed"


def _pages(locations: list[str], known: list[Known], render: bool, terminal: Terminal) -> list[Page]:
    """The first pages, and any later one that has a known page's address or file name."""
    wanted = {name for one in islice(known, MAX_PAGES) for name in (one.url, Path(one.name).name) if name}
    pages: list[Page] = []
    skipped = 0
    with Sources(locations, render=render) as sources:
        for page in (page for location in locations for page in sources.read(location)):
            if not isinstance(page, Page):
                terminal.warn(f"left out: {printable(page.cause)}")
            elif (names := wanted & {page.url, Path(page.name).name}) or len(pages) < MAX_PAGES:
                wanted -= names
                pages.append(page)
            else:
                skipped += 1
    if skipped:
        terminal.warn(f"{len(pages)} pages were used and {skipped} more left out")
    return pages
