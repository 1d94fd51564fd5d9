"""The invented shop's pages on a loopback site that a test can change, and rules learnt from them."""

from benchmarks import shop
from learner import Monitor, learn, load_examples
from learner.feeds.crawling import Crawl, CrawlOptions
from learner.utilities.guard import Guard
from tests.loopback import LoopbackSite


class Listener(Monitor):
    def __init__(self):
        self.warnings = []

    def warn(self, message):
        self.warnings.append(message)


class SmallShop(LoopbackSite):
    def __init__(self, pages=2):
        super().__init__()
        self.headers = []
        site = self

        class Noting(self.RequestHandlerClass):
            def do_GET(self):
                site.headers.append(self.headers)
                super().do_GET()

        self.RequestHandlerClass = Noting
        for page in range(1, pages + 1):
            self.serve(f"/list/{page}", shop.list_page(page, pages))
        for number in range(pages * shop.PER_PAGE):
            self.serve(f"/item/{number}", shop.detail_page(number))
            self.redirect(f"/old/{number}", f"/item/{number}")


def shop_rule(folder, **options):
    return learn(load_examples(shop.write_examples(folder, "http://shop.example", **options)))


class Crawled:
    def __init__(self, rules, urls, state, **options):
        listener = Listener()
        self.crawl = Crawl(rules, urls, Guard().trusting(urls), CrawlOptions(**{"delay": 0, "patience": 6, **options}))
        self.extractions = list(self.crawl.run(state, listener))
        self.records = [record.plain() for one in self.extractions for record in one.records]
        self.errors = [one.error for one in self.extractions if one.error]
        self.warnings = " ".join(listener.warnings)
