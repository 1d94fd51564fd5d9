"""Crawls a site with a rule. docs/crawling.md describes it.

Scrapy runs in a process of its own, since its reactor starts only once in a process. The two sides share a journal.
"""

from learner.feeds.crawling.crawl import Crawl
from learner.feeds.crawling.given_pages import fetch_pages
from learner.feeds.crawling.job import CrawlOptions
from learner.feeds.crawling.journal import Tally
from learner.feeds.crawling.similar import find_similar_pages

__all__ = ["Crawl", "CrawlOptions", "Tally", "fetch_pages", "find_similar_pages"]
