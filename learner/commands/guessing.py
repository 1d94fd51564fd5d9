"""What `propose` and `adapt` share: their arguments, and the way from a site's pages to a saved rule."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from learner.commands.output import printable, refuse_to_overwrite
from learner.commands.terminal import Terminal
from learner.commands.web_arguments import add_web_arguments, web_access
from learner.dataset.annotation import Dataset
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import SlotPath, path_name, walk
from learner.dataset.sources import Sources
from learner.errors import RollerError
from learner.learners.proposing import Guess, guess_labels, learn_guessed, with_texts
from learner.learners.protocol import Options
from learner.rules.rule_file import save_rule
from learner.utilities.files.text_file import read_whole
from learner.utilities.tables.url_lists import with_lists_opened

_MOST_PAGES = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="the site's pages, or one address")
    parser.add_argument("-o", "--output", metavar="RULE", type=Path, required=True, help="where to write the rule")
    parser.add_argument("--ontology", metavar="FILE", type=Path, help="an OWL file with the slots to fill")
    parser.add_argument("--locale", metavar="NAME", help="how the site writes numbers and dates, such as en_GB")
    add_web_arguments(parser)


def write_rule(arguments: Namespace, ontology: Ontology | None, sites: Sequence[Dataset], terminal: Terminal) -> int:
    refuse_to_overwrite(arguments.output, filter(None, [*arguments.inputs, arguments.ontology, arguments.headers]))
    access = web_access(arguments)
    with Sources(with_lists_opened(arguments.inputs), render=True, **access) as sources:
        pages = _pages(sources, terminal)
    guess = guess_labels(pages, ontology, sites, aliases=_aliases(arguments.ontology, ontology), monitor=terminal)
    rule = learn_guessed(guess if ontology else with_texts(guess), Options(locale=arguments.locale), terminal)
    terminal.clear()
    save_rule(replace(rule, language=access.get("language", "")), arguments.output)
    _report(guess)
    return 0


def _pages(sources: Sources, terminal: Terminal) -> list[Page]:
    pages = []
    for page in islice((page for location in sources.locations for page in sources.read(location)), _MOST_PAGES):
        if isinstance(page, Page):
            pages.append(page)
        else:
            terminal.warn(f"left out: {page.cause}")
    if not pages:
        raise RollerError("none of the pages could be read")
    return pages


def _aliases(path: Path | None, ontology: Ontology | None) -> dict[SlotPath, tuple[str, ...]]:
    """The slots' labels in the OWL file."""
    if path is None or ontology is None:
        return {}
    from learner.dataset.owl import read_vocabulary

    classes = read_vocabulary(read_whole(path), str(path)).classes
    labels = {one.iri: one.labels for owner in classes for one in owner.properties}
    return {path: labels.get(slot.iri or "", ()) for path, slot in ontology.root.attributes()}


def _report(guess: Guess) -> None:
    examples = {
        path: value.text for _, labels in guess.dataset.labelled[::-1] for path, value in [*walk(labels.records)][::-1]
    }
    for slot in guess.slots:
        print(printable(f"{slot.name} ({slot.datatype}, {slot.confidence:.0%} sure): {examples[slot.path][:50]!r}"))
        print(printable(f"  {slot.reason}"))
    if guess.empty:
        print(printable(f"Left empty, as no place fits well enough: {', '.join(map(path_name, guess.empty))}"))
    print("These are guesses. Look at some records before you rely on them.")
