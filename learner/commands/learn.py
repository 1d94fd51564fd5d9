"""roller learn"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from learner.commands.learning_arguments import add_arguments, dataset_from, for_its_site, options_from
from learner.commands.output import refuse_to_overwrite
from learner.commands.terminal import Terminal
from learner.dataset.annotation import Dataset
from learner.dataset.page.text import squeezed
from learner.dataset.record import path_name, walk
from learner.learners.training import learn
from learner.rules.rule_file import save_rule
from learner.rules.rule_set import RuleSet
from learner.utilities.tables.read import SUFFIXES


def configure(parser: ArgumentParser) -> None:
    add_arguments(parser)
    parser.add_argument("-o", "--output", metavar="RULE", type=Path, required=True, help="where to write the rule")


def run(arguments: Namespace) -> int:
    terminal = Terminal()
    dataset = dataset_from(arguments, terminal)
    inputs = [
        arguments.examples,
        arguments.ontology,
        arguments.headers,
        arguments.steps,
        *(example.page.name for example in dataset.examples),
    ]
    refuse_to_overwrite(arguments.output, filter(None, inputs))
    rule = learn(dataset, arguments.learner, options_from(arguments), terminal)
    if arguments.examples.name.lower().endswith(SUFFIXES) and not arguments.complete:
        _tell_unlisted(rule, dataset, terminal)
    terminal.clear()
    save_rule(for_its_site(rule, dataset, arguments), arguments.output)
    return 0


def _tell_unlisted(rule: RuleSet, dataset: Dataset, terminal: Terminal) -> None:
    """Only the user knows whether these are the rows that the table leaves out, or mistakes."""
    unlisted: Counter[str] = Counter()
    samples: dict[str, str] = {}
    for page, annotation in (one for one in dataset.labelled if not one[1].complete):
        listed = {(slot, squeezed(value.text).casefold()) for slot, value in walk(annotation.records)}
        for slot, value in walk(rule.extract(page).records):
            if (slot, squeezed(value.text).casefold()) not in listed:
                unlisted[path_name(slot)] += 1
                samples.setdefault(path_name(slot), value.text[:40])
    if unlisted:
        found = "; ".join(f"{slot}: {count}, such as {samples[slot]!r}" for slot, count in unlisted.items())
        terminal.warn(
            f"the rule also finds values that the table does not list ({found}). "
            "If they are wrong because the table has everything on its pages, learn with --complete"
        )
