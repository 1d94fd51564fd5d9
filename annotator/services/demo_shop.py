"""The demo shop: an invented site, built from templates/demo/, that a thread of this process serves on loopback."""

import threading
from collections.abc import Iterator
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import msgspec
from django.core.paginator import Paginator
from django.template.loader import render_to_string
from django.utils.text import slugify

from learner.utilities.html.snapshot import Resource

HOST = "wrenandkettle.example"
ADDRESS = f"http://{HOST}"
_TEAS_A_PAGE = 9


class Tea(msgspec.Struct, frozen=True):
    """A product of the demo shop."""

    name: str
    kind: str
    origin: str
    price: str
    notes: tuple[str, ...]
    colour: str
    about: str = ""
    reviews: tuple[tuple[str, str], ...] = ()

    @property
    def slug(self) -> str:
        return slugify(self.name)


@cache
def teas() -> list[Tea]:
    return msgspec.json.decode(files("annotator.demo").joinpath("teas.json").read_bytes(), type=list[Tea])


@cache
def contents() -> dict[str, Resource]:
    """The shop's pages, pictures and style sheet, by their paths."""
    return dict(_contents())


def _contents() -> Iterator[tuple[str, Resource]]:
    kinds = list(dict.fromkeys(tea.kind for tea in teas()))

    def rendered(template: str, content_type: str = "text/html; charset=utf-8", **context: object) -> Resource:
        return Resource(
            content_type, render_to_string(f"demo/{template}", {"kinds": kinds, **context}).strip().encode()
        )

    yield "/shop.css", rendered("shop.css", "text/css")
    for shelf in Paginator(teas(), _TEAS_A_PAGE):
        yield f"/?page={shelf.number}" if shelf.number > 1 else "/", rendered("list.html", teas=shelf, paging=shelf)
    for kind in kinds:
        yield f"/{kind.lower()}/", rendered("list.html", here=kind, teas=[one for one in teas() if one.kind == kind])
    for tea in teas():
        yield f"/tea/{tea.slug}", rendered("detail.html", here=tea.kind, tea=tea)
        yield f"/tins/{tea.slug}.svg", rendered("tin.svg", "image/svg+xml", tea=tea)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if (found := contents().get(self.path)) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", found.content_type)
        self.send_header("Content-Length", str(len(found.body)))
        self.end_headers()
        self.wfile.write(found.body)

    def log_message(self, *_: object) -> None:
        pass


@cache
def port() -> int:
    """Where the shop is served. The first call starts it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
    return server.server_port
