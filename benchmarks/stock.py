"""Invented stock lists of any size, with their true records."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SLOTS = ("name", "maker", "stock", "price")
_WORDS = ("amber", "birch", "copper", "dune", "ember", "flint", "grove", "heath", "iris", "juniper", "kelp", "larch")
_PAGE = (
    "<!doctype html><meta charset=utf-8><title>Stock list {number}</title>"
    "<nav><a href=/>Home</a> <a href=/help>Help</a></nav><main><h1>What we have in store</h1>{goods}</main>"
    "<footer>Prices may change without notice</footer>"
)
_TABLE = "<table class=goods><thead><tr><th>Name<th>Maker<th>In stock<th>Price</thead><tbody>{}</table>"
_ROW = "<tr><td><a href=/item/{code}>{name}</a></td><td>{maker}</td><td>{stock}</td><td>{price}</td></tr>\n"
_CARD = (
    "<article class='card card--plain' data-code={code}><div class=card__top><h2 class=card__name>"
    "<a href=/item/{code}>{name}</a></h2><span class=card__maker>{maker}</span></div><div class=card__body>"
    "<p class=card__blurb>{blurb}</p><ul class=tags>{tags}</ul></div><div class=card__foot>"
    "<span class=card__stock>{stock}</span> left at <b class=card__price>{price}</b> <button>Add</button></div>"
    "</article>\n"
)

Plain = dict[str, str]


class Shape(NamedTuple):
    cards: bool
    pages: int
    records: int
    """On each page. A card takes 2 kB."""

    def page(self, number: int) -> tuple[str, list[Plain]]:
        dice = random.Random(number)
        records, parts = [], []
        for row in range(self.records):
            code = f"{number}-{row}"
            record = {
                "name": f"{' '.join(dice.sample(_WORDS, 2)).capitalize()} {dice.randrange(10**6, 10**7)}",
                "maker": f"{dice.choice(_WORDS).title()} Works",
                "stock": str(dice.randrange(1, 500)),
                "price": f"${dice.randrange(500)}.{dice.randrange(10, 99)}",
            }
            records.append(record)
            parts.append(_card(dice, code, record) if self.cards else _ROW.format(code=code, **record))
        goods = f"<div class=goods>{''.join(parts)}</div>" if self.cards else _TABLE.format("".join(parts))
        return _PAGE.format(number=number, goods=goods), records


def _card(dice: random.Random, code: str, record: Plain) -> str:
    tags = "".join(
        f"<li class=tag><a href=/tag/{word}><i class=icon></i>{word}</a>" for word in dice.sample(_WORDS, 10)
    )
    return _CARD.format(code=code, blurb=" ".join(dice.choices(_WORDS, k=180)), tags=tags, **record)


SHAPES = {
    "table": (Shape(False, 2, 1_000), Shape(False, 2, 10_000)),
    "page": (Shape(True, 2, 250), Shape(True, 2, 2_500)),
    "project": (Shape(False, 500, 10), Shape(False, 5_000, 10)),
}
"""A tenth of the size and the full size of: a table of 10,000 rows, a page of 5 MB, a project of 5,000 pages."""


@contextmanager
def serving(pages: list[str]) -> Iterator[list[str]]:
    """The pages' addresses on loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages[int(self.path[1:])].encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield [f"http://127.0.0.1:{server.server_port}/{number}" for number in range(len(pages))]
        server.shutdown()
