"""An invented shop, served on loopback with the troubles of a real one."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PER_PAGE = 19
_WORDS = ("Amber", "Brisk", "Copper", "Dusky", "Elm", "Frost", "Gilt")
_THINGS = ("Kettle", "Lamp", "Stool", "Clock", "Basket", "Mirror", "Rug", "Vase", "Tray", "Jar", "Hook")


def product(number: int) -> dict[str, list[str]]:
    return {
        "name": [f"{_WORDS[number % 7]} {_THINGS[number % 11]} {number}"],
        "price": [f"${number * 37 % 900 + 5}.{number * 13 % 100:02}"],
        "code": [f"SKU-{number * 7919 % 1_000_003:07}"],
        "maker": [f"{_WORDS[number * 3 % 7]} & {_THINGS[number * 5 % 11]}wright"],
    }


def _page(title: str, content: str) -> str:
    return (
        f"<!doctype html><title>{title}</title><header><a href='/list/1'>Shop</a> <a href='/about'>About</a></header>"
        f"<main>{content}</main><footer><p>Invented goods</p></footer>"
    )


def list_rows(numbers: range) -> str:
    return "".join(
        f"<li class='item'><a href='/brand/{number % 3}'>Brand</a>"
        f"<h3><a href='/{'old' if number % 10 == 9 else 'item'}/{number}'>{product(number)['name'][0]}</a></h3>"
        f"<span class='price'>{product(number)['price'][0]}</span></li>"
        for number in numbers
    )


def numbers_on(page: int) -> range:
    return range((page - 1) * PER_PAGE, page * PER_PAGE)


def list_page(page: int, pages: int) -> str:
    back = f"<a href='/list/{page - 1}'>Back</a>" if page > 1 else ""
    onward = f"<a href='/list/{page + 1}'>Onward</a>" if page < pages else ""
    return _page(
        "Goods", f"<ul class='goods'>{list_rows(numbers_on(page))}</ul><div class='pager'>{back}{onward}</div>"
    )


def detail_page(number: int) -> str:
    name, price, code, maker = (values[0].replace("&", "&amp;") for values in product(number).values())
    notes = "".join(
        f"<p>Note {line}: <i>handle</i> the {name} with <a href='/care'>care</a>.</p>" for line in range(12)
    )
    return _page(
        name,
        f"<article class='product'><h1>{name}</h1><div class='buy'><b>{price}</b></div><dl class='facts'><dt>Code</dt>"
        f"<dd>{code}</dd><dt>Maker</dt><dd>{maker}</dd></dl><section class='notes'>{notes}</section></article>",
    )


def write_examples(folder: Path, url: str, *, lists: bool = True, **more: object) -> Path:
    """The first list page with one click on each kind of link, and three detail pages."""
    lines = []
    if lists:
        (folder / "list.html").write_text(list_page(1, 2))
        records = [{slot: product(number)[slot] for slot in ("name", "price")} for number in numbers_on(1)]
        links = {"next": "/list/2", "detail": ["/item/1"]}
        lines.append({"page": "list.html", "url": f"{url}/list/1", "records": records, "links": links, **more})
    for number in (1, 2, 3):
        (folder / f"{number}.html").write_text(detail_page(number))
        lines.append({"page": f"{number}.html", "url": f"{url}/item/{number}", "records": [product(number)]})
    (folder / "examples.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder / "examples.jsonl"


class Shop(ThreadingHTTPServer):
    """One detail page in 10 has moved; at first, one page in 50 answers 500 and one in 200 answers 429."""

    daemon_threads = True

    def __init__(self, list_pages: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.list_pages = list_pages
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked: Counter[str] = Counter()
        self.answers: Counter[int] = Counter()
        self.early = 0
        """Requests that came again sooner than Retry-After allowed."""
        self._not_before: dict[str, float] = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def answer(self, path: str) -> tuple[int, dict[str, str], str]:
        self.asked[path] += 1
        self.early += time.time() < self._not_before.get(path, 0)
        kind, _, tail = path[1:].partition("/")
        if not tail.isdecimal():
            return 404, {}, "Not here"
        number = int(tail)
        if kind == "old":
            return 301, {"Location": f"/item/{number}"}, ""
        if self.asked[path] == 1 and number % 50 == 2:
            return 500, {}, "Sorry"
        if self.asked[path] == 1 and number % 200 == 30:
            self._not_before[path] = time.time() + 1
            return 429, {"Retry-After": "1"}, "Slow down"
        return 200, {}, list_page(number, self.list_pages) if kind == "list" else detail_page(number)


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        status, headers, body = self.server.answer(self.path)
        self.server.answers[status] += 1
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", "Content-Length": str(len(body)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass
