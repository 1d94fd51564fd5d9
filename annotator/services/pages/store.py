"""The storage of pages and their resources, and a cache of the pages that are parsed."""

import hashlib
import threading
import zlib
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import msgspec
from cachetools import LRUCache, cached
from django.db import transaction

from annotator.models import Page, PageContent, PageResource, Project, Resource, Site
from learner.dataset.page.document import Page as Document
from learner.dataset.page.text import reader_text
from learner.learners.discovery.clustering import ALIKE, likeness, sketch
from learner.learners.sampling import memory_of
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.limits import MEGABYTE

MAX_NAME = 600
"""Names are indexed, and an entry of a PostgreSQL index holds 2,700 bytes. The address is kept whole."""
KEPT_BYTES = 700 * MEGABYTE
"""Of memory, for the pages that stay parsed."""


def store_page(site: Site, name: str, snapshot: Snapshot) -> Page | None:
    """Stores a page and returns its row, or None if the site has this very page already."""
    page, body = page_row(site, name, snapshot), packed_snapshot(snapshot)
    with transaction.atomic():
        if site.pages.filter(digest=page.digest).exists():
            return None
        page.name = free_name(site.project, page.name)
        page.save()
        PageContent.objects.create(page=page, body=body)
        _store_resources(page, snapshot)
    return page


def page_row(site: Site, name: str, snapshot: Snapshot) -> Page:
    """An unsaved row for the page. Its name may be one that another page has."""
    return Page(project=site.project, site=site, name=name, **page_fields(snapshot))


def page_fields(snapshot: Snapshot) -> dict[str, Any]:
    """The fields of a page's row that follow from its snapshot."""
    document = Document(snapshot.html)
    title = document.tree.css_first("head > title")
    return {
        "url": snapshot.url or "",
        "title": reader_text(title)[:300] if title else "",
        "rendered": snapshot.rendered,
        "digest": _page_digest(snapshot),
        "sketch": sketch(document),
        "warnings": list(snapshot.warnings),
    }


def packed_snapshot(snapshot: Snapshot) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(msgspec.structs.replace(snapshot, resources={})))


def unpacked_snapshot(body: bytes | memoryview) -> Snapshot:
    return msgspec.msgpack.decode(zlib.decompress(body), type=Snapshot)


def stored_twin(site: Site, snapshot: Snapshot) -> Page:
    """The page for which `store_page` passed over this snapshot."""
    return site.pages.get(digest=_page_digest(snapshot))


def _page_digest(snapshot: Snapshot) -> str:
    return _digest(f"{snapshot.url}\n{snapshot.html}".encode())


def twin_digest(digest: str, name: str) -> str:
    """The digest of a page that differed from another only in a password. Both are kept, as both may have labels."""
    return _digest(f"{digest}\n{name}".encode())


def resource_digest(content_type: str, body: bytes) -> str:
    return _digest(f"{content_type}\n".encode() + body)


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def free_name(project: Project, name: str) -> str:
    """The name, shortened to fit the index, and numbered if a page of the project has it."""
    if len(name) > MAX_NAME:
        name = f"{name[: MAX_NAME // 2]}…{name[-MAX_NAME // 2 :]}"
    if not project.pages.filter(name=name).exists():
        return name
    taken = set(project.pages.filter(name__startswith=f"{name} (").values_list("name", flat=True))
    return next(one for number in count(2) if (one := f"{name} ({number})") not in taken)


def _store_resources(page: Page, snapshot: Snapshot) -> None:
    digests = {url: resource_digest(one.content_type, one.body) for url, one in snapshot.resources.items()}
    ids = dict(page.project.resources.filter(digest__in=digests.values()).values_list("digest", "id"))
    new = {digest: snapshot.resources[url] for url, digest in digests.items() if digest not in ids}
    made = Resource.objects.bulk_create(
        Resource(project=page.project, digest=digest, content_type=one.content_type, body=one.body)
        for digest, one in new.items()
    )
    ids |= {resource.digest: resource.pk for resource in made}
    PageResource.objects.bulk_create(
        PageResource(page=page, url=url, resource_id=ids[digest]) for url, digest in digests.items()
    )


@transaction.atomic
def delete_page(page: Page) -> None:
    page.delete()
    page.project.resources.filter(uses=None).only("id").delete()


def alike_pages(page: Page, others: list[Page]) -> list[Page]:
    """Those of the others that have the page's template."""
    likenesses = likeness(bytes(page.sketch), [bytes(one.sketch) for one in others])
    return [one for one, share in zip(others, likenesses, strict=True) if share >= ALIKE]


def document_of(page: Page) -> Document:
    """The page as the learner sees it. The last few stay parsed, because labelling asks again with each click."""
    return _cached_document(page.pk, page.digest, page.name)


def _weight(document: Document) -> int:
    """A page's size in the cache, bounded so that the cache holds 200 pages at most, and one however large."""
    return min(max(memory_of(document), KEPT_BYTES // 200), KEPT_BYTES)


@cached(LRUCache(KEPT_BYTES, _weight), condition=threading.Condition())
def _cached_document(page_id: int, _digest: str, name: str) -> Document:
    return _document(PageContent.objects.get(pk=page_id), name)


def within_memory(pages: Iterable[tuple[Page, Document]], room: int, least: int = 1) -> dict[Page, Document]:
    """The first pages, as many as take `room` bytes when parsed, and no fewer than `least`."""
    kept: dict[Page, Document] = {}
    for page, document in pages:
        if (room := room - memory_of(document)) >= 0 or len(kept) < least:
            kept[page] = document
        if room < 0 and len(kept) >= least:
            break
    return kept


def documents(pages: Iterable[Page]) -> Iterator[tuple[Page, Document]]:
    """The pages with their documents, read a few at a time, so that the caller may write as it goes."""
    rows = list(pages)
    for start in range(0, len(rows), 50):
        batch = rows[start : start + 50]
        contents = PageContent.objects.in_bulk([page.pk for page in batch])
        yield from ((page, _document(contents[page.pk], page.name)) for page in batch if page.pk in contents)


def _document(content: PageContent, name: str) -> Document:
    return Document.from_snapshot(unpacked_snapshot(content.body), name)
