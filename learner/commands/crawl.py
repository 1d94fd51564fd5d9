"""roller crawl"""

import os
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_path

from learner.commands.output import Output, add_output_arguments
from learner.commands.terminal import Terminal
from learner.dataset.export import write
from learner.errors import RollerError
from learner.feeds.crawling import Crawl, CrawlOptions
from learner.rules.rule_file import load_rule
from learner.utilities.files.text_file import read_whole, text_of
from learner.utilities.guard import Guard
from learner.utilities.tables.url_lists import SUFFIXES, urls_in_file
from learner.utilities.web.headers import headers_in


def configure(parser: ArgumentParser) -> None:
    usual = CrawlOptions()
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument("urls", metavar="URL", nargs="+", help="a page, a sitemap, or a file that lists addresses")
    parser.add_argument("--sitemap", action="store_true", help="also take the pages in the site's sitemaps")
    parser.add_argument("--max-pages", metavar="N", type=int, default=usual.max_pages, help="default: %(default)s")
    parser.add_argument("--delay", metavar="SECONDS", type=float, default=usual.delay, help="default: %(default)s")
    parser.add_argument(
        "--header", metavar="'NAME: VALUE'", action="append", default=[], help="for the first URL's host"
    )
    parser.add_argument("--headers", metavar="FILE", type=Path, help="the same, one a line, kept off the command line")
    parser.add_argument("--ignore-robots", action="store_true", help="for a site of your own")
    parser.add_argument("--state", metavar="DIR", type=Path, help="where to keep progress; it is kept at the end too")
    parser.add_argument("--restart", action="store_true", help="forget an interrupted crawl instead of resuming it")
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    rules = load_rule(arguments.rule)
    output = Output(arguments, filter(None, (arguments.rule, arguments.headers, *arguments.urls)))
    urls = [url for word in arguments.urls for url in _addresses(word)]
    filed = text_of(read_whole(arguments.headers), str(arguments.headers)) if arguments.headers else ""
    if arguments.headers and not headers_in(filed):
        raise RollerError(f"{arguments.headers}: it has no headers")
    options = CrawlOptions(
        max_pages=arguments.max_pages,
        delay=arguments.delay,
        sitemap=arguments.sitemap,
        obey_robots=not arguments.ignore_robots,
        headers=headers_in("\n".join([*filed.splitlines(), *arguments.header])),
    )
    crawl, terminal = Crawl(rules, urls, Guard().trusting(urls), options), Terminal()
    state = arguments.state or user_cache_path("roller") / "crawls" / crawl.identity
    if arguments.restart:
        Crawl.forget(state)
    with closing(crawl.run(state, terminal)) as extractions, output.open_at_the_end() as stream:
        write(output.format, output.reported(extractions), rules.ontology, stream)
        terminal.clear()
    if not arguments.state:
        Crawl.forget(state)
    return output.status


def _addresses(word: str) -> list[str]:
    is_list = "://" not in word and (os.path.isfile(word) or word.lower().endswith(SUFFIXES))  # noqa: PTH113
    return urls_in_file(read_whole(Path(word)), word) if is_list else [word]
