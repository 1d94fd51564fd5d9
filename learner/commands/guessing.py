"""What `propose` and `adapt` share: their arguments, and the way from a site's pages to a saved rule."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from learner.commands.learning_arguments import for_its_site
from learner.commands.output import printable, refuse_to_overwrite
from learner.commands.terminal import Terminal
from learner.commands.web_arguments import add_steps_argument, add_web_arguments, steps_from, web_access
from learner.dataset.annotation import Dataset
from learner.dataset.browsing.steps import Step, Steps, filled_in
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import SlotPath, path_name, walk
from learner.dataset.sources import Sources, is_url
from learner.errors import RollerError
from learner.learners.proposing import Guess, Guesser, learn_guessed, with_texts
from learner.learners.protocol import Options
from learner.rules.rule_file import save_rule
from learner.rules.rule_set import RuleSet
from learner.utilities.files.text_file import read_whole
from learner.utilities.tables.url_lists import with_lists_opened

_MOST_PAGES = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="the site's pages, or one address")
    parser.add_argument("-o", "--output", metavar="RULE", type=Path, required=True, help="where to write the rule")
    parser.add_argument("--ontology", metavar="FILE", type=Path, help="an OWL file with the slots to fill")
    parser.add_argument("--locale", metavar="NAME", help="how the site writes numbers and dates, such as en_GB")
    parser.add_argument("--delay", metavar="SECONDS", type=float, default=1.0, help="between the pages that it follows")
    add_web_arguments(parser)
    add_steps_argument(parser)
    parser.add_argument("--inputs", dest="table", metavar="TABLE", type=Path, help="its first row fills in the steps")


def write_rule(arguments: Namespace, ontology: Ontology | None, sites: Sequence[Dataset], terminal: Terminal) -> int:
    files = [arguments.ontology, arguments.headers, arguments.steps, arguments.table]
    refuse_to_overwrite(arguments.output, [*arguments.inputs, *filter(None, files)])
    guesser, steps = Guesser(ontology, sites, _aliases(arguments.ontology, ontology)), _first_steps(arguments)
    with Sources(with_lists_opened(arguments.inputs), render=True, **web_access(arguments)) as sources:
        if len(sources.locations) == 1 and is_url(sources.locations[0]):
            from learner.feeds.crawling.job import CrawlOptions
            from learner.feeds.surveying import survey

            guess = survey(
                sources.session, sources.locations[0], guesser, steps, CrawlOptions(delay=arguments.delay), terminal
            )
        else:
            guess = guesser.guess(_pages(sources, steps, terminal), terminal)
    rule = learn_guessed(guess if ontology else with_texts(guess), Options(locale=arguments.locale), terminal)
    terminal.clear()
    save_rule(for_its_site(rule, guess.dataset, arguments), arguments.output)
    _report(guess, rule)
    return 0


def _first_steps(arguments: Namespace) -> Sequence[Step]:
    """The steps to the list, for the first row of the inputs."""
    steps = steps_from(arguments) or Steps()
    if not arguments.table:
        return steps.steps
    from learner.feeds.crawling.inputs import read_inputs

    names = [name for step in steps.steps for name in step.placeholders]
    row = read_inputs(read_whole(arguments.table), str(arguments.table), names)[0]
    fields = ("go", "click", "text", "option")
    texts = ({name: filled_in(text, row) for name in fields if (text := getattr(step, name))} for step in steps.steps)
    return [replace(step, **some) for step, some in zip(steps.steps, texts, strict=True)]


def _pages(sources: Sources, steps: Sequence[Step], terminal: Terminal) -> list[Page]:
    pages = []
    read = (sources.read(location, steps=() if at else steps) for at, location in enumerate(sources.locations))
    for page in islice(chain.from_iterable(read), _MOST_PAGES):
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


def _report(guess: Guess, rule: RuleSet) -> None:
    examples = {
        path: value.text for _, labels in guess.dataset.labelled[::-1] for path, value in [*walk(labels.records)][::-1]
    }
    for slot in guess.slots:
        print(printable(f"{slot.name} ({slot.datatype}, {slot.confidence:.0%} sure): {examples[slot.path][:50]!r}"))
        print(printable(f"  {slot.reason}"))
    links = dict.fromkeys(title for one in rule.templates if one.links for title, _ in one.links.explain())
    if links:
        print(f"For a crawl: {', '.join(links)}")
    if guess.empty:
        print(printable(f"Left empty, as no place fits well enough: {', '.join(map(path_name, guess.empty))}"))
    print("These are guesses. Look at some records before you rely on them.")
