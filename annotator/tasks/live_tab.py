"""The worker's side of a live tab: a thread that carries out the orders in the tab's row, until none come any more."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import quote, urljoin

import msgspec
from django.db import Error, connection, transaction
from django.utils import timezone
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.jobs.monitor import HEARTBEAT_SECONDS
from annotator.labelling.gestures import ONE_TIME_CODE, Recording, secret_kind
from annotator.labelling.trail import Trail
from annotator.locking import taking_turns
from annotator.models import LiveTab, Site
from annotator.services import network, site_secrets
from annotator.services.encryption import decrypt
from annotator.services.site_steps import inputs_of, set_steps, steps_of
from annotator.services.studio import live_tabs
from annotator.services.studio.live_tabs import EndSignIn, Failure, Order, Perform, Replay, StepsName, TabState
from learner.dataset.browsing import controls
from learner.dataset.browsing.session import SiteSession
from learner.dataset.browsing.steps import Step, filled_in
from learner.dataset.browsing.tab_driver import TabDriver
from learner.errors import RollerError
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.loader import Loader
from learner.utilities.web.responses import SignInNeeded
from learner.utilities.web.sign_in import is_sign_in_page
from learner.utilities.web.site import Site as Hosts

_POLL_SECONDS = 0.05


def start(tab_id: int) -> None:
    """Returns at once, so that one worker can keep several tabs."""
    threading.Thread(target=keep, args=(tab_id,), name="live-tab").start()


def keep(tab_id: int) -> None:
    rows, ended, failure = LiveTab.objects.filter(pk=tab_id).defer("copy", "picture"), threading.Event(), None
    threading.Thread(target=_beat, args=(tab_id, ended), daemon=True).start()
    try:
        if (row := rows.first()) and row.sealed_order and live_tabs.state_of(row).is_open:
            with taking_turns(row.site.project_id):
                _serve(row)
    except RollerError as error:
        failure = Failure(str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A live tab failed")
        failure = Failure(f"An unexpected error closed the tab ({type(error).__name__}).")
    finally:
        ended.set()
        with suppress(Error), transaction.atomic():  # without the database, the heartbeat's end tells
            for row in rows.select_for_update():
                state = live_tabs.state_of(row)
                closed = replace(state, is_open=False, version=0, notice="", failure=failure or state.failure)
                rows.update(state=as_json(closed), sealed_order="", copy=b"")
        connection.close()


def _beat(tab_id: int, ended: threading.Event) -> None:
    while not ended.wait(HEARTBEAT_SECONDS):
        with suppress(Error):
            LiveTab.objects.filter(pk=tab_id).update(heartbeat=timezone.now())
        connection.close()


def _serve(first: LiveTab) -> None:
    rows, state, site = LiveTab.objects.filter(pk=first.pk), live_tabs.state_of(first), first.site
    is_afresh = _order_in(first.sealed_order) == Replay(sign_in=True)
    saved = "" if is_afresh else site_secrets.session_for(site, state.home)
    visitor = replace(network.visitor_of(site), saved=saved)
    with Loader(network.guard(state.vouched), visitor=visitor) as loader, loader.tab("The page") as tab:
        download = partial(loader.download, also=(401, 403))
        browsing, used = _Browsing(loader, TabDriver(tab, download, looks=True), state), time.monotonic()
        while browsing.state.is_open and tab.is_usable and time.monotonic() < used + live_tabs.IDLE_SECONDS:
            if (waiting := rows.values_list("sealed_order", "state").first()) is None:
                return
            if not waiting[0]:
                time.sleep(_POLL_SECONDS * (1 if time.monotonic() < used + 60 else 5))
                continue
            site, state = Site.objects.get(pk=site.pk), msgspec.json.decode(waiting[1], type=TabState)
            copy, picture = browsing.carry_out(_order_in(waiting[0]), site, state)
            packed = {"copy": live_tabs.packed_copy(copy)} if copy else {}
            rows.update(sealed_order="", state=as_json(browsing.state), picture=picture, **packed)
            used = time.monotonic()


def _order_in(sealed: str) -> Order:
    order: Order = msgspec.json.decode(decrypt(sealed, "tab's order"), type=Order)
    return order


class _Stopped(Exception):
    """The signal that ends an order early, once the state says why."""


class _Browsing:
    """A tab and its state, through one order after another."""

    _site: Site

    def __init__(self, loader: Loader, driver: TabDriver, state: TabState) -> None:
        self._loader, self._driver, self.state = loader, driver, state
        self._typed: dict[str, str] = {}
        """The secrets that the user has typed. They are stored once the site has taken them."""
        self._shown: Snapshot | None = None
        self._is_signed_in = bool(loader.client.visitor.saved)

    def carry_out(self, order: Order, site: Site, state: TabState) -> tuple[Snapshot | None, bytes]:
        """Returns a new copy of the page, if there is one, and a picture of it if a step failed."""
        self._site, self.state, before, picture = site, state, self._shown, b""
        self._loader.hidden_texts.update(self._secrets.values())
        try:
            match order:
                case Replay(sign_in):
                    self._replay(sign_in=sign_in)
                case Perform(recording):
                    self._perform(recording)
                case EndSignIn():
                    self._end_sign_in()
        except _Stopped:
            self._driver.accept_error_page()
            try:
                self._look()
                picture = self._driver.tab.picture(self._loader.hidden_texts) if self.state.failure else b""
            except RollerError:
                self._note(is_open=False)
        except RollerError as error:
            self._note(failure=Failure(str(error)))
        if not self._driver.tab.is_usable:
            self._note(is_open=False)
        elif self._is_signed_in and not self.state.trail.signs_in:
            site_secrets.renew_session(site, state.home, self._loader.saved_session())
        if self._shown is None or self._shown is before:
            return None, picture
        self._note(url=self._shown.url or "", version=state.version + 1)
        return self._shown, picture

    @property
    def _secrets(self) -> dict[str, str]:
        return site_secrets.secrets_for(self._site, self.state.home) | self._typed

    @property
    def _is_at_home(self) -> bool:
        """Whether the tab is on the site that the steps and secrets are for."""
        home = site_secrets.home_of(self._site)
        return not home or self.state.home in Hosts([home])

    def _note(self, **changes: object) -> None:
        self.state = replace(self.state, **changes)

    def _look(self) -> None:
        self._shown = self._loader.keep(self._driver.tab)

    def _replay(self, *, sign_in: bool) -> None:
        trail, own = self.state.trail, steps_of(self._site)
        can_sign_in = own.sign_in and self._is_at_home and not trail.signs_in
        if can_sign_in and (sign_in or not self._is_signed_in or not self._open(trail.start)):
            self._sign_in(own.sign_in)
            self._open(trail.start)
        elif not can_sign_in and not self._open(trail.start):
            self._note(notice="The site asks you to sign in. Do so here, and Roller can do it again for each run.")
        self._note(trail=trail)
        saved = own.steps * (trail.follows == "steps")
        self._run(saved, "steps", replace(trail, steps=(), follows=""))
        self._run(trail.steps, "trail", replace(trail, steps=()))
        if saved or trail.steps:
            self._look()

    def _open(self, address: str) -> bool:
        """Shows the page at an address. False if the site shows its sign-in page instead."""
        row = next(iter(inputs_of(self._site)), {})
        url = filled_in(address, {name: quote(value, safe="") for name, value in row.items()})
        try:
            document = self._loader.download(url)
        except SignInNeeded:
            self._driver.go(url)
            self._look()
            return False
        if document.is_json:
            self._shown = self._loader.snapshot(document, url, render=False)
            return True
        self._driver.open(document)
        self._look()
        return not (self._shown and is_sign_in_page(self._shown.html, self._shown.url or url, url))

    def _sign_in(self, steps: Sequence[Step]) -> None:
        """Does the site's sign-in. Where that needs the user, it becomes the trail, from which they can go on."""
        home = self.state.home
        start = urljoin(home, steps[0].go) if steps[0].go else self.state.trail.start
        needs_user = next((at for at, step in enumerate(steps) if ONE_TIME_CODE in step.placeholders), None)
        if steps[0].go is None:
            self._driver.go(start)
        self._run(steps[:needs_user], "sign_in", Trail(start, signs_in=True))
        if needs_user is None and not self._asks_for_secret():
            self._is_signed_in = True
            site_secrets.save_session(self._site, home, self._loader.saved_session())
            return
        self._note(trail=Trail(start, tuple(steps[steps[0].go is not None : needs_user]), signs_in=True))
        if needs_user is None:
            self._note(failure=Failure("The site did not take the stored password. Type it again."))
        else:
            self._note(notice="Type the one-time code, and send it.")
        raise _Stopped

    def _run(self, steps: Sequence[Step], among: StepsName | None, reached: Trail) -> None:
        """`reached` is the trail before the first of the steps."""
        home = self.state.home
        hosts = Hosts([home, *site_secrets.sign_in_hosts_for(self._site, home)])
        inputs = {} if among == "sign_in" else next(iter(inputs_of(self._site)), {})
        session = SiteSession(self._loader, [home], secrets=self._secrets)
        for number, step in enumerate(steps):
            try:
                session.do(self._driver, step, inputs, hosts)
                if number == len(steps) - 1:
                    self._driver.tab.settle()
            except RollerError as error:
                title = f"Step {number + 1}" if among else "The step"
                self._note(failure=Failure(f"{title} ({step.in_words()}) failed: {error}", among, number, reached))
                raise _Stopped from None
            if step.go is None or number:
                reached = reached.after([step])

    def _perform(self, recording: Recording) -> None:
        trail, before = self.state.trail, self._shown
        self._typed |= recording.secrets
        if recording.secrets:
            self._note(trail=(trail := replace(trail, signs_in=True)))
        self._run(recording.steps, None, trail)
        self._look()
        assert before and self._shown
        if recording.is_probe and self._shown.html == before.html:
            self._note(notice="Nothing changed, so that is no step.")
        elif self._has_only_moved(recording, before):
            self._note(trail=trail.moved_to(recording.link))
        else:
            self._note(trail=trail.after(recording.steps))
            if trail.signs_in and not self._asks_for_secret():
                self._end_sign_in()

    def _has_only_moved(self, recording: Recording, before: Snapshot) -> bool:
        """Whether an ordinary link of the site was followed, with no step before it that its page may depend on."""
        trail = self.state.trail
        has_steps = trail.steps or (trail.follows == "steps" and steps_of(self._site).steps)
        has_moved = self._shown is not None and self._shown.url != before.url
        return recording.link in Hosts([self.state.home]) and has_moved and not has_steps

    def _asks_for_secret(self) -> bool:
        page = self._driver.look()
        fields = [one for one in page.tree.css(controls.FIELDS) if secret_kind(page, one, signing_in=True)]
        return self._driver.first_visible(fields) is not None

    def _end_sign_in(self) -> None:
        trail, site, home = self.state.trail, self._site, self.state.home
        if not self._is_at_home:
            raise RollerError("This sign-in is not kept, as runs start on another site. Add a site for this one.")
        session = self._loader.saved_session()
        with transaction.atomic():
            own = steps_of(site.locked())
            first = own.sign_in if trail.follows == "sign_in" and own.sign_in else (Step(go=trail.start),)
            steps = replace(own, sign_in=(*first, *trail.steps))
            used = {name for step in (*steps.sign_in, *steps.steps) for name in step.placeholders}
            set_steps(site, steps)
            site_secrets.set_secrets(
                site, home, {name: one if name in used else None for name, one in self._secrets.items()}
            )
            site_secrets.save_session(site, home, session)
        self._typed, self._is_signed_in = {}, True
        here = (self._shown and self._shown.url) or home
        self._note(
            trail=Trail(here, follows="sign_in"), notice="Signed in. The password and the session are kept encrypted."
        )
