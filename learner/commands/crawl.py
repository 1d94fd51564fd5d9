"""roller crawl"""

import os
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_path

from learner.commands.output import Output, add_output_arguments
from learner.commands.terminal import Terminal
from learner.commands.web_arguments import add_web_arguments, web_access
from learner.dataset.export import write
from learner.feeds.crawling import Crawl, CrawlOptions
from learner.rules.rule_file import load_rule
from learner.utilities.files.text_file import read_whole
from learner.utilities.guard import Guard
from learner.utilities.tables.url_lists import SUFFIXES, urls_in_file


def configure(parser: ArgumentParser) -> None:
    usual = CrawlOptions()
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument("urls", metavar="URL", nargs="+", help="a page, a sitemap, or a file that lists addresses")
    parser.add_argument("--sitemap", action="store_true", help="also take the pages in the site's sitemaps")
    parser.add_argument("--max-pages", metavar="N", type=int, default=usual.max_pages, help="default: %(default)s")
    parser.add_argument("--delay", metavar="SECONDS", type=float, default=usual.delay, help="default: %(default)s")
    parser.add_argument(
        "--patience",
        metavar="SECONDS",
        type=float,
        default=usual.patience,
        help="with a site that is down; default: %(default)s",
    )
    add_web_arguments(parser)
    parser.add_argument("--ignore-robots", action="store_true", help="for a site of your own")
    parser.add_argument("--state", metavar="DIR", type=Path, help="where to keep progress; it is kept at the end too")
    parser.add_argument("--restart", action="store_true", help="forget an interrupted crawl instead of resuming it")
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    rules = load_rule(arguments.rule)
    output = Output(arguments, filter(None, (arguments.rule, arguments.headers, *arguments.urls)))
    urls = [url for word in arguments.urls for url in _addresses(word)]
    options = CrawlOptions(
        max_pages=arguments.max_pages,
        delay=arguments.delay,
        sitemap=arguments.sitemap,
        obey_robots=not arguments.ignore_robots,
        patience=arguments.patience,
        **web_access(arguments),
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
