"""Datasets from pages and plain records, for tests of what is learnt."""

from learner import Annotation, Dataset, Example, Monitor, Ontology, Page
from learner.dataset.examples.json_lines import record_from

GOODS = [
    ("Amber Kettle", "$12.50"), ("Birch Lamp", "$7.25"), ("Copper Easel", "$140.00"), ("Dune Saddle", "$33.10"),
    ("Ember Mirror", "$18.75"), ("Flint Anvil", "$61.40"), ("Grove Barrel", "$9.95"), ("Heath Ladder", "$27.30"),
    ("Iris Basket", "$4.60"), ("Juniper Bench", "$88.00"), ("Kelp Whistle", "$2.15"), ("Larch Compass", "$45.45"),
]  # fmt: skip


class Warnings(Monitor):
    def __init__(self):
        self.messages = []

    def warn(self, message):
        self.messages.append(message)


def framed(main, name="page.html"):
    return Page(
        "<!doctype html><title>The little shop</title><nav><a href='/'>Front page</a> <a href='/help'>Customer care</a>"
        f"</nav><main>{main}</main><footer><p>The little shop, open daily</p></footer>",
        f"https://shop.example/{name}",
        name,
    )


def list_page(start, count=3):
    goods = GOODS[start : start + count]
    cards = "".join(f'<li class="card"><h3>{name}</h3><span class="cost">{price}</span></li>' for name, price in goods)
    page = framed(f'<h1>Our range</h1><ul class="results">{cards}</ul>', f"list{start}.html")
    return page, [{"name": [name], "price": [price]} for name, price in goods]


def detail_page(number):
    name, price = GOODS[number]
    rows = f'<tr><th>ISBN</th><td>97800{number}</td></tr><tr><th>Price</th><td class="amount">{price}</td></tr>'
    page = framed(f'<h1 class="title">{name}</h1><table class="details">{rows}</table>', f"item{number}.html")
    return page, [{"name": [name], "isbn": [f"97800{number}"], "price": [price]}]


def example(page, records, **annotation):
    return Example(page, Annotation(tuple(map(record_from, records)), **annotation))


def dataset(*examples):
    """Each example is an `Example`, a page with its records, or an unlabelled page."""
    made = [
        one if isinstance(one, Example) else Example(one) if isinstance(one, Page) else example(*one)
        for one in examples
    ]
    records = (record for one in made if one.annotation for record in one.annotation.records)
    return Dataset(tuple(made), Ontology.describing(records))


def plain(rule, page):
    return [record.plain() for record in rule.extract(page).records]
