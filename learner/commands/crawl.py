"""`roller crawl`: follows a rule's steps and links through a site."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from learner.commands.output import Output, add_output_arguments, printable
from learner.commands.terminal import Terminal
from learner.commands.web_arguments import add_web_arguments, steps_from, web_access
from learner.dataset.browsing.steps import Steps, secrets_in_environment
from learner.dataset.export import write
from learner.feeds.crawling import Crawl, CrawlOptions
from learner.feeds.crawling.inputs import placeholders_in, read_inputs
from learner.feeds.crawling.job import DEFAULT_MAX_PAGES
from learner.rules.rule_file import load_rule
from learner.utilities.files.text_file import read_whole
from learner.utilities.guard import Guard
from learner.utilities.tables.url_lists import SUFFIXES, urls_in_file


def configure(parser: ArgumentParser) -> None:
    usual = CrawlOptions()
    parser.add_argument("rule", metavar="RULE", type=Path)
    parser.add_argument(
        "urls",
        metavar="URL",
        nargs="+",
        help="a page, a sitemap, or a file of addresses; it may hold [1-50] or {column}",
    )
    parser.add_argument("--inputs", metavar="TABLE", type=Path, help="CSV or XLSX; the steps run once for each row")
    parser.add_argument("--steps", metavar="FILE", type=Path, help="steps to use in place of the rule's")
    parser.add_argument("--sitemap", action="store_true", help="also take the pages in the site's sitemaps")
    parser.add_argument("--max-pages", metavar="N", type=int, help=f"default: {usual.max_pages}")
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
    parser.add_argument("--details", action="store_true", help="also give each value's page, and when it was fetched")
    parser.add_argument("--state", metavar="DIR", type=Path, help="where to keep progress; it is kept at the end too")
    parser.add_argument("--restart", action="store_true", help="forget an interrupted crawl instead of resuming it")
    add_output_arguments(parser)


def run(arguments: Namespace) -> int:
    rules = load_rule(arguments.rule)
    if arguments.steps:
        rules = replace(rules, steps=steps_from(arguments))
    files = arguments.rule, arguments.headers, arguments.inputs, arguments.steps, *arguments.urls
    output, urls = Output(arguments, filter(None, files)), [url for word in arguments.urls for url in _addresses(word)]
    crawl, terminal = (
        Crawl(rules, urls, Guard().trusting([*urls, *arguments.sign_in_host]), _options(arguments, urls, rules.steps)),
        Terminal(),
    )
    crawl.spider = arguments.ahead
    state = arguments.state or user_cache_path("roller") / "crawls" / crawl.identity
    if arguments.restart:
        Crawl.forget(state)
    try:
        with closing(crawl.run(state, terminal)) as extractions, output.open_at_the_end() as stream:
            write(output.format, output.reported(extractions), crawl.ontology, stream, details=arguments.details)
            terminal.clear()
            assert crawl.ending
            hit_default_limit = crawl.ending.limit is not None and arguments.max_pages is None
            output.is_partial = bool(crawl.ending.shortfalls) or hit_default_limit
    finally:
        _save_picture(crawl)
    print(printable(crawl.ending.summary), *["Raise it with --max-pages."] * hit_default_limit, file=sys.stderr)
    if not arguments.state:
        Crawl.forget(state)
    return output.status


def _options(arguments: Namespace, urls: list[str], steps: Steps | None) -> CrawlOptions:
    every_step = (*steps.sign_in, *steps.steps) if steps else ()
    names = [*placeholders_in(urls), *(name for step in every_step for name in step.placeholders)]
    inputs = read_inputs(read_whole(arguments.inputs), str(arguments.inputs), names) if arguments.inputs else ()
    access = web_access(arguments)
    return CrawlOptions(
        max_pages=DEFAULT_MAX_PAGES if arguments.max_pages is None else arguments.max_pages,
        delay=arguments.delay,
        sitemap=arguments.sitemap,
        obey_robots=not arguments.ignore_robots,
        patience=arguments.patience,
        headers=access.get("headers", {}),
        language=access.get("language", ""),
        inputs=tuple(inputs),
        secrets=secrets_in_environment(every_step),
        sign_in_hosts=tuple(arguments.sign_in_host),
    )


def _save_picture(crawl: Crawl) -> None:
    if crawl.picture:
        from learner.commands.pictures import show_picture

        show_picture(crawl.picture)


def _addresses(word: str) -> list[str]:
    is_list = "://" not in word and (os.path.isfile(word) or word.lower().endswith(SUFFIXES))  # noqa: PTH113
    return urls_in_file(read_whole(Path(word)), word) if is_list else [word]
