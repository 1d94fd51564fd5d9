"""Live tabs, from the side of the web server. A tab's row carries orders to its worker, and copies of its page back."""

import hashlib
import threading
import zlib
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

import msgspec
from cachetools import LRUCache, cached
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.jobs.queue import keep_tab
from annotator.labelling.gestures import AnyGesture, Recording, recorded
from annotator.labelling.trail import Trail
from annotator.models import LiveTab, Page, Site
from annotator.services import site_secrets
from annotator.services.encryption import encrypt
from annotator.services.pages.store import store_page, stored_twin
from annotator.services.site_steps import inputs_of
from annotator.services.studio.nested_pages import guess_nested_records
from learner.dataset.browsing.steps import MAX_STEPS, decode_steps
from learner.dataset.page.document import Page as Document
from learner.errors import RollerError
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.web.site import Site as Hosts

MAX_TABS = 4
"""On the whole server. Each has a browser of its own."""
IDLE_SECONDS = 600
SILENT_SECONDS = 30
"""A tab whose heartbeat is older than this has lost its worker."""

StepsName = Literal["sign_in", "steps", "trail"]


class Replay(Struct, frozen=True, tag=True):
    """The order to open the trail's address and do its steps. With `sign_in`, the site's sign-in is done first."""

    sign_in: bool = False


class Perform(Struct, frozen=True, tag=True):
    """The order to do new steps."""

    recording: Recording


class EndSignIn(Struct, frozen=True, tag=True):
    """The order to take the trail as the way to sign in, or as the rest of it."""


Order = Replay | Perform | EndSignIn


class Failure(Struct, frozen=True):
    """Why an order was not carried out and, if a listed step failed, which."""

    text: str
    among: StepsName | None = None
    number: int = 0
    reached: Trail | None = None
    """The part of the trail that was done. New steps go on from there."""


class TabState(Struct, frozen=True):
    """All that is known of a tab. The worker writes it at the end of an order, and the server between orders."""

    trail: Trail = Trail()
    home: str = ""
    """A URL of the site that the tab is for."""
    vouched: list[str] = []
    url: str = ""
    version: int = 0
    """Counts the copies. It is 0 while there is none."""
    is_open: bool = False
    failure: Failure | None = None
    notice: str = ""


class Tab(NamedTuple):
    """A user's tab on a site, without its copy. `id` is 0 if they have none."""

    id: int
    state: TabState
    is_busy: bool

    @property
    def copy_name(self) -> str:
        return f"{self.id}-{self.state.version}" if self.state.version else ""


class Copy(NamedTuple):
    """A copy of a tab's page."""

    snapshot: Snapshot
    document: Document
    digests: dict[str, str]
    """Of its resources, by their addresses."""


def state_of(row: LiveTab) -> TabState:
    state = msgspec.json.decode(row.state, type=TabState)
    if state.is_open and row.heartbeat < timezone.now() - timedelta(seconds=SILENT_SECONDS):
        return replace(state, is_open=False, failure=Failure("The tab was lost, as its worker stopped."))
    return state


def _rows() -> QuerySet[LiveTab]:
    return LiveTab.objects.defer("copy", "picture")


def tab_of(site: Site, user: User, *, lock: bool = False) -> Tab:
    row = (_rows().select_for_update() if lock else _rows()).filter(site=site, user=user).first()
    state = state_of(row) if row else TabState()
    return Tab(row.pk if row else 0, state, bool(row and row.sealed_order and state.is_open))


def idle_tab(site: Site, user: User) -> Tab:
    """The tab, locked until the transaction ends. It is refused while the worker has its turn."""
    if (tab := tab_of(site, user, lock=True)).is_busy:
        raise RollerError("The tab is still busy with your last step.")
    return tab


def set_trail(tab: Tab, trail: Trail) -> None:
    LiveTab.objects.filter(pk=tab.id).update(state=as_json(replace(tab.state, trail=trail, failure=None, notice="")))


@transaction.atomic
def replay(site: Site, user: User, trail: Trail, vouched: Sequence[str] = (), *, sign_in: bool = False) -> None:
    """Has the tab go along a trail. A new tab takes the place of a busy one, and of the user's others."""
    tab, own = tab_of(site, user, lock=True), site_secrets.home_of(site)
    home = own if own and trail.start in Hosts([own]) else site_secrets.origin_of(trail.start)
    trusted = {site_secrets.origin_of(url): url for url in (*site.vouched[:1], *tab.state.vouched, *vouched)}
    state = replace(tab.state, trail=trail, home=home, vouched=list(trusted.values())[-10:])
    if (
        state.is_open
        and not (tab.is_busy or sign_in)
        and (tab.state.home, len(tab.state.vouched)) == (home, len(trusted))
    ):
        _order(tab.id, state, Replay())
        return
    LiveTab.objects.filter(user=user).delete()
    recent = _rows().filter(heartbeat__gt=timezone.now() - timedelta(seconds=SILENT_SECONDS))
    if sum(state_of(row).is_open for row in recent) >= MAX_TABS:
        minutes = IDLE_SECONDS // 60
        raise RollerError(f"All {MAX_TABS} tabs of this server are in use. One closes after {minutes} idle minutes.")
    row = site.live_tabs.create(user=user)
    _order(row.pk, replace(state, is_open=True, version=0, url=""), Replay(sign_in))
    keep_tab.enqueue(row.pk)


@transaction.atomic
def perform(site: Site, user: User, copy_name: str, gestures: Sequence[AnyGesture]) -> None:
    """Has the tab do what the user did on the copy of that name."""
    tab = _showing(site, user, copy_name)
    trail = (tab.state.failure and tab.state.failure.reached) or tab.state.trail
    copy, columns = copy_of(tab), next(iter(inputs_of(site)), {})
    recording = recorded(copy.document, gestures, trail.steps * trail.signs_in, columns)
    if len(trail.after(recording.steps).steps) >= MAX_STEPS:
        raise RollerError(f"There can be {MAX_STEPS} steps. Remove some, or open an address.")
    decode_steps(as_json(recording.steps), "What you did")
    if copy.snapshot.rendered:
        _order(tab.id, replace(tab.state, trail=trail), Perform(recording))
    elif recording.link:  # a JSON document
        _order(tab.id, replace(tab.state, trail=trail.moved_to(recording.link)), Replay())


@transaction.atomic
def end_sign_in(site: Site, user: User, copy_name: str) -> None:
    tab = _showing(site, user, copy_name)
    _order(tab.id, tab.state, EndSignIn())


def _showing(site: Site, user: User, copy_name: str) -> Tab:
    if not (tab := idle_tab(site, user)).state.is_open:
        raise RollerError("The tab is closed. Open it again.")
    if tab.copy_name != copy_name:
        raise RollerError("The tab has gone on in another window. Look at its page, and try again.")
    return tab


def _order(tab_id: int, state: TabState, order: Order) -> None:
    state = replace(state, failure=None, notice="")
    LiveTab.objects.filter(pk=tab_id).update(
        state=as_json(state), sealed_order=encrypt(msgspec.json.encode(order)), picture=b""
    )


def close(site: Site, user: User) -> None:
    """Its worker sees that the row is gone."""
    site.live_tabs.filter(user=user).delete()


def packed_copy(snapshot: Snapshot) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(snapshot), 1)


@cached(LRUCache(MAX_TABS), key=lambda tab: tab.copy_name, condition=threading.Condition())
def copy_of(tab: Tab) -> Copy:
    row = LiveTab.objects.filter(pk=tab.id).defer("picture").first()
    if row is None or not row.copy or state_of(row).version != tab.state.version:
        raise RollerError("The tab no longer shows that page.")
    snapshot = msgspec.msgpack.decode(zlib.decompress(row.copy), type=Snapshot)
    digests = {url: hashlib.sha256(url.encode() + one.body).hexdigest() for url, one in snapshot.resources.items()}
    return Copy(snapshot, Document.from_snapshot(snapshot, snapshot.url or ""), digests)


def picture_of(tab: Tab) -> bytes:
    return bytes(LiveTab.objects.filter(pk=tab.id).values_list("picture", flat=True).first() or b"")


def keep(site: Site, tab: Tab, copy_name: str) -> Page:
    """Stores the copy that the user sees as a page of the site."""
    if not copy_name or tab.copy_name != copy_name:
        raise RollerError("The tab no longer shows that page.")
    snapshot = copy_of(tab).snapshot
    page = store_page(site, snapshot.url or tab.state.trail.start, snapshot) or stored_twin(site, snapshot)
    guess_nested_records(page)
    return page
