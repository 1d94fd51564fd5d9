"""roller extract"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from learner.commands.output import Output, add_output_arguments, printable
from learner.commands.web_arguments import add_web_arguments, web_access
from learner.commands.whole_numbers import whole_number
from learner.dataset.export import write
from learner.dataset.export.terminal import for_terminal
from learner.dataset.sources import Sources
from learner.errors import RollerError
from learner.rules.batch import extract_all, for_rule
from learner.rules.rule_file import encode_rule, load_rule
from learner.rules.rule_set import RuleSet
from learner.utilities.tables.url_lists import with_lists_opened

_MAX_JOBS = 256


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument(
        "inputs", metavar="INPUT", nargs="+", help="a page, a folder, an archive, a URL or a list of URLs"
    )
    add_output_arguments(parser)
    add_web_arguments(parser)
    spread = parser.add_mutually_exclusive_group()
    spread.add_argument(
        "--jobs", metavar="N", type=whole_number(0, _MAX_JOBS), default=1, help="processes; 0 means one for each core"
    )
    spread.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster whose workers see the inputs")
    parser.add_argument("--parts", metavar="DIR", type=Path, help="where a cluster's results are kept for a restart")
    parser.add_argument("--details", action="store_true", help="in JSON, give each value's confidence, rule and node")


def run(arguments: Namespace) -> int:
    rules, output = (
        load_rule(arguments.rule),
        Output(arguments, filter(None, (arguments.rule, arguments.headers, *arguments.inputs))),
    )
    if arguments.parts and not arguments.scheduler:
        raise RollerError("--parts goes with --scheduler")
    arguments.inputs = with_lists_opened(arguments.inputs)
    if arguments.jobs != 1 or arguments.scheduler:
        _spread(rules, arguments, output)
        return output.status
    extractions = extract_all(rules, arguments.inputs, located=arguments.details, **web_access(arguments))
    with output.open() as stream:
        write(output.format, output.reported(extractions), rules.ontology, stream, details=arguments.details)
    return output.status


def _spread(rules: RuleSet, arguments: Namespace, output: Output) -> None:
    from learner.feeds.parallel import cluster
    from learner.feeds.parallel.pieces import ExtractionTask
    from learner.feeds.parallel.processes import extract_in_processes

    task = ExtractionTask(encode_rule(rules), arguments.details, output.format == "jsonl")
    access, folder = for_rule(rules, web_access(arguments)), arguments.parts
    sources = Sources(arguments.inputs, render=rules.rendered or rules.needs_browser, **access)
    if arguments.scheduler:
        if not folder and arguments.output and not arguments.output.is_char_device():
            folder = Path(f"{arguments.output}.parts")
        parts = cluster.extract_on_cluster(task, sources, arguments.scheduler, folder, _tell)
    else:
        parts = extract_in_processes(task, sources, arguments.jobs)
    with output.open_at_the_end() if arguments.scheduler else output.open() as stream:
        if task.as_lines:
            lines = for_terminal(stream)
            for part in parts:
                lines.write(part.lines)
                output.records += part.records
                for extraction in part.extractions:
                    output.report(extraction)
        else:
            extractions = (extraction for part in parts for extraction in part.extractions)
            write(output.format, output.reported(extractions), rules.ontology, stream, details=arguments.details)
    if folder and not arguments.parts:
        cluster.remove_parts(folder)


def _tell(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)
