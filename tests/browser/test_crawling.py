import json
from contextlib import closing

import pytest

from benchmarks import shop
from learner import Annotation, Dataset, Example, Ontology, Page, Record, Value, learn
from learner.dataset.annotation import LinkLabels
from learner.feeds.crawling.journal import CrawlJournal
from tests.small_shop import Crawled, SmallShop, shop_rule

SCRIPT = """<script>
let page = 1, busy = false;
async function more() {
  if (busy || page == 3) return;
  busy = true;
  const answer = await fetch("/rows/" + ++page), list = document.querySelector("ul");
  if (answer.ok) list.innerHTML = (KEEP ? list.innerHTML : "") + await answer.text();
  if (page == 3) document.querySelector("button")?.remove();
  busy = false;
}
const button = document.querySelector("button");
if (button) button.onclick = more;
else onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 5 && more();
</script>"""


def unfolding(site, control, links, keep=True):
    html = shop.list_page(1, 1).replace("</ul>", f"</ul>{control}") + SCRIPT.replace("KEEP", json.dumps(keep))
    site.serve("/list/1", html)
    for page in (2, 3):
        site.serve(f"/rows/{page}", shop.list_rows(shop.numbers_on(page)))
    records = tuple(Record({"name": [Value(shop.product(number)["name"][0])]}) for number in shop.numbers_on(1))
    return learn(Dataset((Example(Page(html), Annotation(records, links=links)),), Ontology.describing(records)))


@pytest.mark.parametrize(
    ("control", "links", "keep"),
    [
        ("<button>Load 19 more</button>", LinkLabels(more="Load 19 more"), True),
        ("<button>Load 19 more</button>", LinkLabels(more="Load 19 more"), False),
        ("", LinkLabels(scroll=True), True),
    ],
)
def test_more_records_are_loaded_once_each(control, links, keep, tmp_path):
    with SmallShop() as site:
        crawled = Crawled(unfolding(site, control, links, keep), [f"{site.url}/list/1"], tmp_path)
    assert crawled.records == [{"name": shop.product(number)["name"]} for number in range(57)]
    assert crawled.crawl.complete


def test_the_browser_gives_headers_to_their_own_host_only(tmp_path):
    with SmallShop() as site, SmallShop() as other:
        rules = unfolding(
            site, "<button>More</button><link rel=stylesheet href=/logo><img src=/photo>", LinkLabels(more="More")
        )
        site.serve("/list/1", site.routes["/list/1"][2], Set_Cookie="visit=2; Path=/; HttpOnly")
        site.redirect("/logo", f"{other.url}/logo")
        urls = [f"{site.url}/list/1", f"{other.url}/none"]
        Crawled(rules, urls, tmp_path, headers={"X-Key": "hush", "Cookie": "id=1"})
    assert "/rows/2" in site.requests and "/logo" in other.requests and "/photo" not in site.requests
    assert all(one["X-Key"] == "hush" and "id=1" in one["Cookie"] for one in site.headers)
    assert "visit=2" in site.headers[site.requests.index("/rows/2")]["Cookie"]
    assert not any(one["X-Key"] for one in other.headers)


def test_each_load_of_more_records_counts_towards_the_limit(tmp_path):
    with SmallShop() as site:
        rules = unfolding(site, "<button>More</button>", LinkLabels(more="More"))
        crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path, max_pages=2)
    assert len(crawled.records) == 38
    assert not crawled.crawl.complete and "limit of 2 pages" in crawled.warnings


def test_the_browser_is_used_only_where_it_changes_the_records(tmp_path):
    rules = shop_rule(tmp_path, rendered=True)
    with SmallShop(pages=1) as site:
        site.serve("/list/1", f"<script>document.write({json.dumps(shop.list_page(1, 1))})</script>")
        crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path / "state")
    assert crawled.records == [shop.product(number) for number in range(19)]
    with closing(CrawlJournal(tmp_path / "state")) as journal:
        assert 3 <= sum(entry.visit.rendered for entry in journal) <= 7  # the list, and the first details


def test_a_failure_to_load_more_is_not_taken_for_the_end(tmp_path):
    with SmallShop() as site:
        rules = unfolding(site, "<button>More</button>", LinkLabels(more="More"))
        site.serve("/rows/3", status=500)
        crawled = Crawled(rules, [f"{site.url}/list/1"], tmp_path)
    assert "answered 500 when asked for more" in crawled.errors[0] and not crawled.crawl.complete
