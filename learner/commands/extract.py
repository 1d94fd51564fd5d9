"""roller extract"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from learner.dataset.export import FORMATS, write
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.rules.batch import extract_all
from learner.rules.rule_file import load_rule
from learner.utilities.atomic_file import replacing


def _jobs(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("give a whole number; 0 means one for each core")
    return int(text)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="a page, a folder, an archive or a URL")
    parser.add_argument("--format", choices=FORMATS, help="by default what the output's name ends in, or jsonl")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="instead of standard output")
    parser.add_argument("--jobs", metavar="N", type=_jobs, default=1, help="processes; 0 means one for each core")
    parser.add_argument("--details", action="store_true", help="in JSON, give each value's confidence, rule and node")


def run(arguments: Namespace) -> int:
    rules, output = load_rule(arguments.rule), arguments.output
    if output and output.exists() and any(_same(output, Path(one)) for one in (arguments.rule, *arguments.inputs)):
        raise RollerError(f"{output}: the output would overwrite an input")
    suffix = output.suffix.lower().lstrip(".") if output else None
    name = arguments.format or next((n for n, f in FORMATS.items() if f.suffix.lstrip(".") == suffix), "jsonl")
    failed = False

    def reported(extractions: Iterable[Extraction]) -> Iterator[Extraction]:
        nonlocal failed
        for extraction in extractions:
            if extraction.error:
                failed = True
                print(f"error: {extraction.error}", file=sys.stderr)
            elif not extraction.fits:
                print(f"warning: {extraction.page}: the page does not fit the rule", file=sys.stderr)
            yield extraction

    extractions = extract_all(rules, arguments.inputs, jobs=arguments.jobs, located=arguments.details)
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
        write(name, reported(extractions), rules.ontology, stream, details=arguments.details)
    return int(failed)


def _same(output: Path, other: Path) -> bool:
    return other.name == output.name and other.exists() and other.samefile(output)
