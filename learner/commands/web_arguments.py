"""The options of every command that can be given a URL: the user's headers, and the language to ask for."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from learner.dataset.sources import WebAccess
from learner.errors import RollerError


def add_web_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--header", metavar="'NAME: VALUE'", action="append", default=[], help="for the first URL's host"
    )
    parser.add_argument("--headers", metavar="FILE", type=Path, help="the same, one a line, kept off the command line")
    parser.add_argument(
        "--language", metavar="CODE", default="", help="to ask the site for, such as de; a rule keeps it"
    )


def web_access(arguments: Namespace) -> WebAccess:
    if not (arguments.header or arguments.headers or arguments.language):
        return {}
    from learner.utilities.files.text_file import read_whole, text_of
    from learner.utilities.web.headers import headers_in
    from learner.utilities.web.visitor import Visitor

    filed = text_of(read_whole(arguments.headers), str(arguments.headers)) if arguments.headers else ""
    if arguments.headers and not headers_in(filed):
        raise RollerError(f"{arguments.headers}: it has no headers")
    visitor = Visitor.of("", headers_in("\n".join([*filed.splitlines(), *arguments.header])), arguments.language)
    return {"headers": visitor.headers, "language": visitor.language}
