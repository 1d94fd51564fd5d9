"""Crawls a site with a rule. docs/crawling.md describes it.

The spider runs in a process of its own, which can be ended at any moment. The two sides share a journal.
"""

from learner.feeds.crawling.completeness import Ending
from learner.feeds.crawling.crawl import Crawl
from learner.feeds.crawling.engine import CrawlPaused, SignInWanted
from learner.feeds.crawling.given_pages import fetch_pages
from learner.feeds.crawling.job import CrawlOptions
from learner.feeds.crawling.journal import Tally
from learner.feeds.crawling.similar import find_similar_pages

__all__ = [
    "Crawl",
    "CrawlOptions",
    "CrawlPaused",
    "Ending",
    "SignInWanted",
    "Tally",
    "fetch_pages",
    "find_similar_pages",
]
