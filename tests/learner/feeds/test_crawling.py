import gzip
import json
import time
from pathlib import Path

import psutil
import pytest

from benchmarks import crawl as benchmark
from benchmarks.shop import detail_page, list_page, product
from learner import Monitor, RollerError
from learner.commands.dispatch import COMMANDS, run
from learner.feeds.crawling import Crawl, CrawlOptions, CrawlPaused, fetch_pages, find_similar_pages
from learner.feeds.crawling.job import CrawlJob
from learner.feeds.crawling.journal import CrawlJournal
from learner.feeds.crawling.manners import Manners, Paused
from learner.feeds.crawling.retries import Retries
from learner.feeds.crawling.sitemaps import listed_in
from learner.rules.rule_file import save_rule
from learner.utilities.guard import Guard
from learner.utilities.web.responses import Response, TooSlow
from learner.utilities.web.visitor import USER_AGENT
from tests.small_shop import Crawled, Listener, SmallShop, shop_rule

EVERYTHING = [product(number) for number in range(38)]


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return shop_rule(tmp_path_factory.mktemp("examples"))


@pytest.fixture
def site():
    with SmallShop() as site:
        yield site


def listed(number):
    return {slot: product(number)[slot] for slot in ("name", "price")}


def test_a_killed_crawl_gives_every_record_once(tmp_path):
    result = benchmark.trial(100, tmp_path, kill=True)
    assert (result.records, result.lost, result.doubled_or_wrong) == (95, 0, 0)
    assert result.fetched_twice < 30
    assert {301, 429, 500} <= result.answers.keys()


def test_records_are_traced_to_their_detail_pages(rules, site, tmp_path):
    site.serve("/item/1", status=404)
    crawl = Crawl(rules, [f"{site.url}/list/1"], Guard().trusting(site.url), CrawlOptions(delay=0))
    (_, origins), *_ = crawl.traced(tmp_path)
    assert origins[:2] == [(f"{site.url}/item/0", False), (f"{site.url}/item/1", True)]


def test_given_pages_are_fetched_and_no_link_is_followed(site):
    urls, listener = [f"{site.url}/list/1", f"{site.url}/gone"], Listener()
    pages = fetch_pages(urls, Guard().trusting(urls), CrawlOptions(delay=0), listener)
    assert {url: page.html for url, page in pages.items()} == {urls[0]: list_page(1, 2)}
    assert "404" in listener.warnings[0]
    assert sorted(site.requests) == ["/gone", "/list/1", "/robots.txt"]


def test_details_are_joined_in_order_and_a_failed_one_keeps_its_list_values(rules, site, tmp_path):
    site.serve("/item/3", status=404)
    site.redirect("/item/4", "/list/2")
    site.serve("/robots.txt", "User-agent: roller\nDisallow: /item/5$", "text/plain")
    site.redirect("/item/6", "/item/6")
    crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path)
    assert crawled.records == [listed(number) if 3 <= number <= 6 else product(number) for number in range(38)]
    causes = ("404", "robots.txt does not allow", "too many redirects")
    assert all(cause in error for cause, error in zip(causes, crawled.errors, strict=True))
    assert "/item/5" not in site.requests
    assert "lack the values of their detail page: 4" in crawled.warnings
    assert all("Roller" in headers["User-Agent"] for headers in site.headers)


def test_the_limit_holds_and_a_higher_one_goes_on(rules, site, tmp_path):
    first = Crawled(rules, [f"{site.url}/list/1"], tmp_path, max_pages=5)
    assert len(site.requests) == 6  # with robots.txt
    assert not first.crawl.complete and "limit of 5" in first.warnings
    second = Crawled(rules, [f"{site.url}/list/1"], tmp_path)
    assert second.records == EVERYTHING and second.crawl.complete
    assert site.requests.count("/item/0") == 1
    with pytest.raises(RollerError, match="other addresses"):
        Crawled(rules, [f"{site.url}/list/2"], tmp_path)


def test_sitemaps_that_name_lists_and_details_double_nothing(rules, site, tmp_path):
    site.serve("/front", list_page(1, 2))
    paths = ["/item/1", "/old/2", "/list/2", "/list/1", "/front"]
    urls = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
    packed = site.serve("/a.xml.gz", gzip.compress(f"<urlset>{urls}</urlset>".encode()), "application/gzip")
    index = site.serve("/maps", f"<sitemapindex><sitemap><loc>{packed}</loc></sitemap></sitemapindex>", "text/xml")
    site.serve("/robots.txt", f"Sitemap: {index}", "text/plain")
    records = Crawled(rules, [f"{site.url}/item/7"], tmp_path, sitemap=True).records
    assert sorted(records, key=str) == sorted(EVERYTHING, key=str)


@pytest.mark.parametrize("packed", [False, True])
def test_a_sitemap_that_is_cut_off_is_no_whole_site(rules, site, tmp_path, packed):
    urls = "".join(f"<url><loc>{site.url}/item/{number}</loc></url>" for number in range(38))
    whole = gzip.compress(f"<urlset>{urls}</urlset>".encode(), 0) if packed else f"<urlset>{urls}</urlset>"
    crawled = Crawled(rules, [site.serve("/map", whole[: len(whole) // 2], "text/xml")], tmp_path)
    assert "cut off" in crawled.errors[0] and not crawled.crawl.complete


def test_the_guard_decides_every_connection(rules, site, tmp_path):
    (failed,) = Crawl(rules, [site.url], Guard()).run(tmp_path)
    assert "private address" in failed.error
    assert site.connections == 0


def test_secrets_stay_with_their_host_and_the_crawl_on_its_site(rules, site, tmp_path, capsys):
    save_rule(rules, tmp_path / "rule.json")
    with SmallShop() as stranger, SmallShop() as second:
        site.redirect("/item/1", f"{stranger.url}/item/1")
        site.redirect("/item/2", f"{second.url}/item/2")
        start = site.url.replace("//", "//ann:hush-word@") + "/list/1"
        words = ["crawl", str(tmp_path / "rule.json"), start, f"{second.url}/item/0", "--delay", "0"]
        words += [
            "--header",
            "Cookie: id=hush-cookie",
            "--header",
            "X-Key: hush-key",
            "--state",
            str(tmp_path / "state"),
        ]
        assert run(COMMANDS, words) == 1
    assert stranger.connections == 0
    assert all((one["Cookie"], one["X-Key"]) == ("id=hush-cookie", "hush-key") for one in site.headers)
    assert all(one["Authorization"].startswith("Basic") for one in site.headers)
    assert "/item/2" in second.requests
    assert not any(one["Cookie"] or one["X-Key"] or one["Authorization"] for one in second.headers)
    printed = "".join(capsys.readouterr())
    assert "leads off the site" in printed and "hush" not in printed
    assert not any(b"hush" in file.read_bytes() for file in (tmp_path / "state").iterdir())


@pytest.mark.parametrize(
    ("url", "on_site", "trusted"),
    [
        ("https://www.shop.example/b", True, True),
        ("http://www.shop.example/b", True, False),
        ("https://eu.shop.example/", True, False),
        ("https://myshop.example/", False, False),
        ("https://www.shop.example:8443/", False, False),
        ("ftp://www.shop.example/", False, False),
    ],
)
def test_what_counts_as_the_site(url, on_site, trusted):
    job = CrawlJob.of(["www.shop.example/a"], CrawlOptions(headers={"Cookie": "a=b"}), Guard(), None)
    assert (url in job.site, job.visitor.is_home(url)) == (on_site, trusted)


def test_a_long_retry_after_stops_the_crawl_also_when_it_is_resumed(rules, site, tmp_path):
    site.serve("/list/1", status=429, Retry_After="86400")
    for _ in range(2):
        with pytest.raises(RollerError, match="asks not to be called for 1440 minutes"):
            Crawled(rules, [f"{site.url}/list/1"], tmp_path)
    assert site.requests.count("/list/1") == 1


def test_a_failing_robots_file_closes_the_site(rules, site, tmp_path):
    site.serve("/robots.txt", status=500)
    crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path)
    assert "robots.txt cannot be read" in crawled.errors[0]
    assert set(site.requests) == {"/robots.txt"} and not crawled.crawl.complete


def test_a_list_that_repeats_for_ever_ends(rules, site, tmp_path):
    for page in range(2, 30):
        site.serve(f"/list/{page}", list_page(2, 3).replace("/list/3", f"/list/{page + 1}"))
    assert Crawled(rules, [f"{site.url}/list/1"], tmp_path).records == EVERYTHING
    assert "/list/6" not in site.requests


def test_the_monitor_cancels_and_crawl_delay_holds(rules, site, tmp_path):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 60", "text/plain")

    class Cancelling(Monitor):
        def warn(self, message):
            time.sleep(0.3)
            raise InterruptedError(message)

    with pytest.raises(InterruptedError, match="60 seconds"):
        list(
            Crawl(rules, [f"{site.url}/list/1"], Guard().trusting([site.url]), CrawlOptions(delay=0)).run(
                tmp_path, Cancelling()
            )
        )
    assert len(site.requests) <= 2


@pytest.mark.parametrize(("start", "kind", "count"), [("/item/5", "/item/", 6), ("/list/1", "/list/", 1)])
def test_similar_pages(site, start, kind, count):
    found = find_similar_pages(site.url + start, Guard().trusting([site.url]), 6, CrawlOptions(delay=0))
    assert len(set(found)) == count
    assert all(kind in url and url != site.url + start for url in found)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_addresses_and_headers_come_from_files_as_windows_saves_them(rules, site, tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("learner.commands.crawl.user_cache_path", lambda _: tmp_path / "cache")
    save_rule(rules, "rule.json")
    Path("urls.csv").write_text(f"url,note\r\n{site.url}/item/1,a\r\n\r\n{site.url}/item/2,b\r\n", encoding)
    Path("headers.txt").write_text("Cookie: a=b \r\nAccept-Encoding: br\r\n\r\n", encoding)
    assert (
        run(COMMANDS, ["crawl", "rule.json", "--delay", "0", "urls.csv", "--headers", "headers.txt", "-o", "o.json"])
        == 0
    )
    assert [page["records"] for page in json.loads(Path("o.json").read_text())] == [[product(1)], [product(2)]]
    assert {(one["Cookie"], one["Accept-Encoding"]) for one in site.headers} == {("a=b", "gzip, deflate")}
    assert not list(Path("cache/crawls").iterdir())


@pytest.mark.parametrize(("answer", "status"), [(200, 3), (404, 1)])
def test_a_crawl_without_records_keeps_the_earlier_file(rules, site, tmp_path, answer, status):
    save_rule(rules, tmp_path / "rule.json")
    (output := tmp_path / "goods.csv").write_text("Yesterday's records")
    start = site.serve("/list/1", "<p>Checking your browser", status=answer)
    words = ["crawl", tmp_path / "rule.json", start, "--delay", "0", "--state", tmp_path / "state", "-o", output]
    assert (run(COMMANDS, list(map(str, words))), output.read_text()) == (status, "Yesterday's records")


class Outage(SmallShop):
    """Answers 502 to so many requests, from the tenth on."""

    def __init__(self, length):
        super().__init__()
        self.length, site = length, self

        class Failing(self.RequestHandlerClass):
            def do_GET(self):
                if 10 <= len(site.requests) < 10 + site.length:
                    self.path = "/down"
                super().do_GET()

        self.RequestHandlerClass = Failing
        self.serve("/down", status=502)


def test_a_short_outage_loses_no_page(rules, tmp_path):
    with Outage(25) as site:
        crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path, patience=30)
    assert (crawled.records, crawled.errors, crawled.crawl.complete) == (EVERYTHING, [], True)


def test_a_site_that_stays_down_pauses_the_crawl_which_then_goes_on(rules, tmp_path):
    with Outage(10**6) as site:
        with pytest.raises(CrawlPaused, match=r"has been down for .* 502"):
            Crawled(rules, [f"{site.url}/list/1"], tmp_path, patience=0.5)
        site.length = 0
        assert Crawled(rules, [f"{site.url}/list/1"], tmp_path).records == EVERYTHING
    assert site.requests.count("/list/1") == 1


def test_pages_that_always_fail_are_given_up_while_the_site_is_up(rules, site, tmp_path):
    for number in range(5, 15):
        site.serve(f"/item/{number}", status=500)
    crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path)
    assert len(crawled.errors) == 10 and site.requests.count("/item/5") == 5


def test_pages_that_hang_pause_the_crawl_and_come_last_when_it_goes_on(tmp_path):
    urls = [f"http://shop.example/{number}" for number in range(5)]
    job, journal = CrawlJob.of(urls, CrawlOptions(), Guard(), None), CrawlJournal(tmp_path)
    journal.begin((url, "start") for url in urls)
    retries, pages = Retries(journal, Manners(job, journal, None), 120, None), list(journal)
    assert [retries.wait_after(page, TooSlow(page.url)) for page in pages[:2]] == [0.5, 0.5]
    with pytest.raises(Paused, match="hangs"):
        retries.wait_after(pages[2], TooSlow(urls[2]))
    assert [page.url for page in journal] == urls[3:] + urls[:3]


def test_a_killed_spider_starts_again(rules, site, tmp_path):
    def kill_once():
        if not killed:
            killed.extend(
                one for one in psutil.Process().children() if "learner.feeds.crawling.spider" in one.cmdline()
            )
            killed[0].kill()
        yield detail_page(20).encode()

    killed = []
    site.serve("/item/20", kill_once)
    assert Crawled(rules, [f"{site.url}/list/1"], tmp_path).records == EVERYTHING
    assert len(killed) == 1


@pytest.mark.parametrize(
    "feed",
    [
        "<?xml version='1.0'?><rss><channel><link>/</link><item><link>URL</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/"/><link href="URL"/></entry></feed>',
        '\ufeff\n<!-- map --><urlset xmlns="x"><url><loc> URL </loc><image><loc>/a.png</loc></image></url></urlset>',
        "<urlset><url><loc><![CDATA[URL]]></loc></url></urlset>",
    ],
)
def test_feeds_and_sloppy_sitemaps_list_their_pages(feed):
    url = "http://shop.example/item?a=1&b=2"
    response = Response("http://shop.example/map", 200, {}, feed.replace("URL", url).encode())
    assert listed_in(response, response.url) == [(url, "start")]


def test_a_crawl_can_start_at_a_robots_file_that_has_moved(rules, site, tmp_path):
    sitemap = site.serve("/map", f"<urlset><url><loc>{site.url}/item/3</loc></url></urlset>", "text/xml")
    start = site.redirect("/robots.txt", site.serve("/static/rules.txt", f"Sitemap: {sitemap}", "text/plain"))
    assert Crawled(rules, [start], tmp_path).records == [product(3)]


def test_every_command_sends_the_headers_and_the_rules_language(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROLLER_CHROMIUM", "none")
    lines = ({"page": f"{site.url}/item/{number}", "records": [product(number)]} for number in range(2))
    Path("examples.jsonl").write_text("\n".join(map(json.dumps, lines)))
    page, cookie = f"{site.url}/item/3", ["--header", "Cookie: id=1"]
    assert run(COMMANDS, ["learn", "examples.jsonl", "-o", "rule.json", "--language", "pt_BR", *cookie]) == 0
    for words in (["extract"], ["extract", "--jobs=2"], ["check"], ["crawl", "--state=state", "--delay=0"]):
        assert run(COMMANDS, [*words, "rule.json", page, *cookie]) == 0
    assert site.requests.count("/item/3") == 4
    sent = {(one["Cookie"], one["Accept-Language"], one["User-Agent"]) for one in site.headers}
    assert sent == {("id=1", "pt-BR,pt;q=0.9", USER_AGENT)}
