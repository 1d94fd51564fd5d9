"""Gathers the style sheets, images and fonts of a page, from the web or from the files saved with it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from learner.utilities import limits
from learner.utilities.decoding import decode_page
from learner.utilities.html.markup import page_references, resource_address, resource_base
from learner.utilities.html.passwords import resource_without_logins
from learner.utilities.html.snapshot import Resource, Snapshot
from learner.utilities.html.stylesheets import CssReference, css_references, rewrite_css


class Fetched(NamedTuple):
    """A file as it was downloaded or read from an archive."""

    content_type: str
    body: bytes
    redirected_to: str | None = None


Fetch = Callable[[str], Fetched | None]
Mapper = Callable[[Fetch, list[str]], Iterable[Fetched | None]]

_BATCH = 12  # bounds what is fetched in vain once a limit is reached


class _Wanted(NamedTuple):
    key: str
    source: str
    is_sheet: bool


def with_resources(snapshot: Snapshot, fetch: Fetch, *, location: str | None = None, mapper: Mapper = map) -> Snapshot:
    """Add what the page and its sheets refer to, as far as `fetch` has it. Sheets are stored as UTF-8.

    A saved page's files lie beside it and not at its address: `location` is then what links are resolved against
    for `fetch`. A thread pool's `map` as `mapper` fetches several at once.
    """
    tree = LexborHTMLParser(snapshot.html)
    base = resource_base(tree, snapshot.url)
    seen: set[str] = set()
    waiting = list(_wanted(page_references(tree), base, location or base, seen))
    resources = dict(snapshot.resources)
    size = 0
    while waiting:
        waiting.sort(key=lambda wanted: not wanted.is_sheet)  # sheets matter most to the look
        batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
        for wanted, fetched in zip(batch, mapper(fetch, [wanted.source for wanted in batch]), strict=True):
            if fetched is None or not (content_type := _stored_type(fetched, wanted.is_sheet)):
                continue
            body = fetched.body
            if wanted.is_sheet:
                css = _sheet_text(fetched)
                waiting += _wanted(css_references(css), wanted.key, wanted.source, seen)
                body = css.encode()
            size += len(body)
            if len(resources) >= limits.MAX_RESOURCES or size > limits.MAX_RESOURCES_BYTES:
                warning = (
                    f"Some images were left out: a page keeps up to {limits.MAX_RESOURCES:,} files "
                    f"and {limits.megabytes(limits.MAX_RESOURCES_BYTES)}."
                )
                return replace(snapshot, resources=resources, warnings=(*snapshot.warnings, warning))
            resources[wanted.key] = resource_without_logins(Resource(content_type, body))
    return replace(snapshot, resources=resources)


def media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def _wanted(references: Iterable[CssReference], base: str, location: str, seen: set[str]) -> Iterator[_Wanted]:
    for link, is_sheet in references:
        key, source = resource_address(base, link), resource_address(location, link)
        if key and source and key not in seen:
            seen.add(key)
            yield _Wanted(key, source, is_sheet)


def _stored_type(fetched: Fetched, is_sheet: bool) -> str | None:
    """A type under which the file is harmless to serve, or None if it is not worth keeping."""
    declared = media_type(fetched.content_type)
    if declared == "text/html" or len(fetched.body) > limits.MAX_RESOURCE_BYTES:
        return None
    if is_sheet:
        return "text/css"
    # Browsers know fonts and bitmaps by their content.
    return declared if declared.startswith(("image/", "font/")) else "application/octet-stream"


def _sheet_text(fetched: Fetched) -> str:
    css = decode_page(fetched.body, fetched.content_type)
    # A redirected sheet's links are relative to its final address, but it is stored under the one asked for.
    return with_absolute_links(css, fetched.redirected_to) if fetched.redirected_to else css


def with_absolute_links(css: str, base: str) -> str:
    return rewrite_css(css, lambda reference: resource_address(base, reference.link) or reference.link)
