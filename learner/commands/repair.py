"""`roller repair`: learns a rule again from known records, after a site has changed."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec

from learner.commands.learning_arguments import add_complete
from learner.commands.output import printable, refuse_to_overwrite
from learner.commands.terminal import Terminal
from learner.commands.web_arguments import add_web_arguments, web_access
from learner.dataset.examples.json_lines import decode_lines, is_table
from learner.dataset.examples.spreadsheets import label, likeliest_page, read_table
from learner.dataset.page.document import Page
from learner.dataset.record_diff import RecordChange
from learner.dataset.sources import Sources, is_url
from learner.errors import RollerError
from learner.feeds.repairing import Known, repair
from learner.rules.batch import for_rule
from learner.rules.rule_file import load_rule, save_rule
from learner.rules.rule_set import RuleSet
from learner.utilities.files.text_file import read_whole
from learner.utilities.tables.url_lists import with_lists_opened

MAX_PAGES = 200
_OF_A_TABLE = 50
"""The most pages of a spreadsheet that are looked for among the new ones."""
_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument("examples", metavar="EXAMPLES", type=Path, help="the examples, or the output of a good run")
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="the pages as they are now")
    parser.add_argument("-o", "--output", metavar="NEW_RULE", type=Path, required=True)
    add_complete(parser)
    parser.add_argument("--json", action="store_true", help="print every changed record, as JSON Lines")
    add_web_arguments(parser)


def run(arguments: Namespace) -> int:
    rules, output, terminal = load_rule(arguments.rule), arguments.output, Terminal()
    if output.exists() and output.samefile(arguments.rule):
        raise RollerError(f"{output}: the old rule is never overwritten; give the new one another name")
    refuse_to_overwrite(output, (arguments.examples, *arguments.inputs))
    result = repair(rules, *_known_and_pages(arguments, rules, terminal), terminal)
    terminal.clear()
    save_rule(replace(result.rules, language=for_rule(rules, web_access(arguments))["language"]), output)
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


def _kind(change: RecordChange) -> str:
    return "added" if change.before is None else "removed" if change.after is None else "changed"


def _known_and_pages(arguments: Namespace, rules: RuleSet, terminal: Terminal) -> tuple[list[Known], list[Page]]:
    body, name = read_whole(arguments.examples), str(arguments.examples)
    access = for_rule(rules, web_access(arguments))
    sources = Sources(with_lists_opened(arguments.inputs), render=rules.rendered or rules.needs_browser, **access)
    if not is_table(body, name):
        lines = decode_lines(body, name)
        known = [Known(line.page, _address(line.page, line.url), labels) for _, line, labels in lines if labels]
        return known, _pages(sources, [(one.name, one.url) for one in known], terminal)
    table = read_table(body, name, terminal.warn).fitted(rules.ontology.root).within_slots(terminal.warn)
    listed = [one for one in table.pages if one.has_values][:_OF_A_TABLE]
    names = [(one.location, _address(one.location, one.url)) for one in listed]
    pages = _pages(sources, names, terminal)
    # Only a page can tell which text a number or a date stands for, and the old pages may be gone.
    moved = {one: page for one in listed if (page := likeliest_page(one, pages))}
    examples = label(moved, terminal.warn, complete=arguments.complete).examples
    return [Known(moved[one].name, moved[one].url, x.annotation) for one, x in examples.items() if x.annotation], pages


def _address(location: str, url: str | None) -> str | None:
    return url or (location if is_url(location) else None)


def _pages(sources: Sources, known: list[tuple[str, str | None]], terminal: Terminal) -> list[Page]:
    """The first pages, and any later one that has a known page's file name or address."""
    wanted = {name for file, url in known[:MAX_PAGES] for name in (url, Path(file).name) if name}
    pages: list[Page] = []
    skipped = 0
    with sources:
        for page in (page for location in sources.locations for page in sources.read(location)):
            if not isinstance(page, Page):
                terminal.warn(f"left out: {page.cause}")
            elif (names := wanted & {page.url, Path(page.name).name}) or len(pages) < MAX_PAGES:
                wanted -= names
                pages.append(page)
            else:
                skipped += 1
    if skipped:
        terminal.warn(f"{len(pages)} pages were used and {skipped} more left out")
    return pages
