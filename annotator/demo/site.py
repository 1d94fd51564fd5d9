"""The demo shop's pages, as if they had been loaded from the web."""

from collections.abc import Iterator
from importlib.resources import files

import msgspec
from django.template.loader import render_to_string
from django.utils.text import slugify

from learner.utilities.html.snapshot import Resource, Snapshot

ADDRESS = "https://wrenandkettle.example"


class Tea(msgspec.Struct, frozen=True):
    """A product of the demo shop. Only one with an `about` gets a page of its own."""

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


def snapshots() -> Iterator[Snapshot]:
    """A list for each kind of tea, then the pages of single teas."""
    teas = msgspec.json.decode(files(__package__).joinpath("teas.json").read_bytes(), type=list[Tea])
    kinds = list(dict.fromkeys(tea.kind for tea in teas))
    for kind in kinds:
        yield _snapshot(f"/{kind.lower()}/", "list", kinds, [tea for tea in teas if tea.kind == kind])
    for tea in teas:
        if tea.about:
            yield _snapshot(f"/tea/{tea.slug}", "detail", kinds, [tea])


def _snapshot(path: str, template: str, kinds: list[str], teas: list[Tea]) -> Snapshot:
    resources = {f"{ADDRESS}/shop.css": Resource("text/css", render_to_string("demo/shop.css").encode())}
    for tea in teas:
        picture = render_to_string("demo/tin.svg", {"tea": tea}).encode()
        resources[f"{ADDRESS}/tins/{tea.slug}.svg"] = Resource("image/svg+xml", picture)
    html = render_to_string(f"demo/{template}.html", {"kinds": kinds, "teas": teas, "tea": teas[0]})
    return Snapshot(html.strip(), ADDRESS + path, resources=resources)
