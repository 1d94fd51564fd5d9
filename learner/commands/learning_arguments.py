"""The arguments of the commands that learn, and the dataset and options that they give."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from learner.commands.terminal import Terminal
from learner.commands.web_arguments import add_steps_argument, add_web_arguments, steps_from, web_access
from learner.dataset.annotation import Dataset
from learner.dataset.examples.loading import load_examples
from learner.dataset.sources import Sources, is_url
from learner.errors import RollerError
from learner.learners.factory import DEFAULT, LEARNERS, OWN
from learner.learners.protocol import Options
from learner.rules.rule_set import RuleSet


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "examples", metavar="EXAMPLES", type=Path, help="pages and their records: JSON Lines, CSV or XLSX"
    )
    add_complete(parser)
    parser.add_argument("--ontology", metavar="FILE", type=Path, help="an OWL file that gives slots IRIs and datatypes")
    learners = f"{', '.join(OWN)}, or one that an installed package adds"
    parser.add_argument("--learner", metavar="NAME", choices=LEARNERS, default=DEFAULT, help=learners)
    parser.add_argument("--base-learner", metavar="NAME", help="for roller-paper")
    parser.add_argument("--scorer", metavar="NAME", help="for roller-paper")
    parser.add_argument("--locale", metavar="NAME", help="how the site writes numbers and dates, such as en_GB")
    add_web_arguments(parser)
    add_steps_argument(parser)


def add_complete(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--complete", action="store_true", help="the spreadsheet has every record and value of its pages"
    )


def dataset_from(arguments: Namespace, terminal: Terminal) -> Dataset:
    return load_examples(
        arguments.examples, arguments.ontology, complete=arguments.complete, warn=terminal.warn, **web_access(arguments)
    )


def for_its_site(rule: RuleSet, dataset: Dataset, arguments: Namespace) -> RuleSet:
    """A new rule with the user's language and steps, and with what it can do without a browser."""
    access = web_access(arguments)
    rule = replace(rule, language=access.get("language", ""), steps=steps_from(arguments))
    if not (urls := [example.page.name for example in dataset.examples if is_url(example.page.name)]):
        return rule
    from learner.rules.rehearsal import rehearsed

    with Sources(urls, render=False, **access) as sources:
        return rehearsed(rule, dataset, sources.session)


def check_some_complete(dataset: Dataset, path: Path) -> None:
    if not any(annotation.complete for _, annotation in dataset.labelled):
        raise RollerError(
            f"{path}: only complete pages are scored, and none is. If a spreadsheet has every record and value of "
            'its pages, say so with --complete, or with "yes" in a column headed "complete"'
        )


def options_from(arguments: Namespace) -> Options:
    return Options(arguments.base_learner, arguments.scorer, arguments.locale)
